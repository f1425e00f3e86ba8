#include "collector/analysis/budgets.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <map>

#include "collector/support/error.h"
#include "collector/support/units.h"
#include "collector/symbols/names.h"

namespace hperf {
namespace {

const std::map<std::string, Unit>& metric_units() {
  static const std::map<std::string, Unit> units = {
      {"calls", Unit::kCount},
      {"allocs", Unit::kCount},
      {"total-allocs", Unit::kCount},
      {"temporaries", Unit::kCount},
      {"leaks", Unit::kCount},
      {"alloc-bytes", Unit::kBytes},
      {"total-alloc-bytes", Unit::kBytes},
      {"leaked-bytes", Unit::kBytes},
      {"peak-bytes", Unit::kBytes},
      {"total", Unit::kNanoseconds},
      {"self", Unit::kNanoseconds},
      {"max", Unit::kNanoseconds},
      {"p50", Unit::kNanoseconds},
      {"p90", Unit::kNanoseconds},
      {"p99", Unit::kNanoseconds},
      {"wall", Unit::kNanoseconds},
  };
  return units;
}

// Comments write "budget_p99_ns" for "p99", and "budget_ns" for "max".
std::string metric_named(std::string_view word) {
  std::string name;
  for (const char letter : word)
    name += letter == '_' ? '-' : static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
  if (name == "budget-ns") return "max";
  if (name.starts_with("budget-")) name.erase(0, name.find('-') + 1);
  if (name.ends_with("-ns")) name.erase(name.rfind('-'));
  return name;
}

Budget parse_limit(std::string_view word, std::string_view limit, const std::string& origin) {
  Budget budget{.metric = metric_named(word), .growth = limit.starts_with('+'), .origin = origin};
  const auto unit = metric_units().find(budget.metric);
  if (unit == metric_units().end()) {
    std::vector<std::string> names;
    for (const auto& [name, ignored] : metric_units()) names.push_back(name);
    throw InputError(
        fmt::format("{}: there is no metric \"{:.40}\"; there are {}", origin, word, fmt::join(names, ", ")));
  }
  budget.unit = unit->second;
  const bool is_time = budget.unit == Unit::kNanoseconds;
  const bool is_size = budget.unit == Unit::kBytes;
  const auto value = budget.growth ? parse_percent(limit.substr(1))
                     : is_time     ? parse_duration(limit)
                     : is_size     ? parse_bytes(limit)
                                   : parse_count(limit);
  if (!value) {
    throw InputError(fmt::format("{}: {} takes {} or a growth such as +10%, not \"{:.40}\"", origin, word,
                                 is_time   ? "a time such as 2.5ms"
                                 : is_size ? "a size such as 64KiB"
                                           : "a count such as 1000",
                                 limit));
  }
  budget.limit = *value;
  return budget;
}

bool is_comment(std::string_view line) {
  return line.starts_with("//") || line.starts_with("/*") || line.starts_with('*');
}

// What follows "hperf:" in a comment that sets a budget.
std::string_view budget_in(std::string_view line) {
  constexpr std::string_view kMark = "hperf:";
  if (!is_comment(line)) return {};
  line.remove_prefix(std::min(line.find_first_not_of("/*! \t"), line.size()));
  if (!line.starts_with(kMark)) return {};
  line = trim(line.substr(kMark.size(), line.find("*/") - kMark.size()));
  return line.starts_with("budget") ? line : std::string_view();
}

// The functions of the first definition after a line. A template has one for each instance.
std::vector<Index> functions_below(const Profile& profile, const std::vector<Index>& in_file,
                                   const std::vector<std::string>& lines, size_t comment) {
  std::vector<Index> found;
  for (size_t at = comment + 1; at < lines.size() && found.empty(); ++at) {
    for (const Index function : in_file) {
      if (static_cast<size_t>(profile.functions[function].line) == at + 1) found.push_back(function);
    }
    if (!is_comment(lines[at]) && lines[at].find_first_of("{;") != std::string::npos) break;
  }
  return found;
}

}  // namespace

std::vector<Budget> parse_budgets(const Rule& rule) {
  // From the right, since a function's name may hold spaces and "=".
  std::vector<Budget> budgets;
  std::string_view rest = trim(rule.text);
  for (size_t equals = rest.rfind('='); equals != std::string_view::npos; equals = rest.rfind('=')) {
    const std::string_view before = trim(rest.substr(0, equals));
    const size_t start = before.find_last_of(" \t") + 1;
    const std::string_view word = before.substr(start);
    std::string_view limit = trim(rest.substr(equals + 1));
    const bool in_brackets = !budgets.empty() && limit.find_first_of(">)") != std::string_view::npos;
    if (in_brackets || word.find("operator") != std::string_view::npos) break;
    if (!budgets.empty() && limit.ends_with(',')) limit.remove_suffix(1);
    budgets.insert(budgets.begin(), parse_limit(word, limit, rule.origin));
    rest = trim(before.substr(0, start));
  }
  if (budgets.empty()) {
    throw InputError(
        fmt::format("{}: expected [FUNCTION] METRIC=LIMIT, such as \"parse p99=2ms\", but found \"{:.60}\"",
                    rule.origin, rule.text));
  }
  for (Budget& budget : budgets) budget.subject = rest;
  return budgets;
}

SourceBudgets find_source_budgets(const Profile& profile) {
  std::map<std::string, std::vector<Index>> files;
  for (size_t at = 0; at < profile.functions.size(); ++at) {
    const Function& function = profile.functions[at];
    if (function.timed() && !function.system && function.line > 0 && !function.file.empty())
      files[function.file].push_back(static_cast<Index>(at));
  }
  SourceBudgets result;
  for (const auto& [path, functions] : files) {
    std::vector<std::string> lines;
    try {
      std::error_code ignored;
      if (!std::filesystem::is_regular_file(path, ignored)) throw InputError(path);
      lines = read_lines(path);
    } catch (const InputError&) {
      result.unreadable_files.push_back(path);
    }
    for (size_t at = 0; at < lines.size(); ++at) {
      if (budget_in(lines[at]).empty()) continue;
      const Rule rule{std::string(budget_in(lines[at])), fmt::format("{}:{}", path, at + 1)};
      const std::vector<Index> below = functions_below(profile, functions, lines, at);
      if (below.empty()) {
        throw InputError(rule.origin +
                         ": this budget matches no function: the one below it did not run, is not instrumented, or has "
                         "moved since the build; --no-source-budgets ignores such comments");
      }
      for (Budget& budget : parse_budgets(rule)) {
        if (!budget.subject.empty())
          throw InputError(rule.origin + ": expected budget_METRIC=LIMIT, but found \"" + budget.subject + "\"");
        const std::string& name = profile.functions[below[0]].name;
        budget.subject = below.size() > 1 ? symbols::without_template_arguments(name) : name;
        budget.functions = below;
        result.budgets.push_back(std::move(budget));
      }
    }
  }
  return result;
}

}  // namespace hperf
