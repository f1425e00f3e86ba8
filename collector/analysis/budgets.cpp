#include "collector/analysis/budgets.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "collector/support/error.h"
#include "collector/support/text.h"
#include "collector/support/units.h"
#include "collector/symbols/names.h"

namespace hperf::analysis {
namespace {

// Comments write "budget_p99_ns" for "p99", and "budget_ns" for "max".
std::string metric_named(std::string_view word) {
  std::string name = lower_case(word);
  std::replace(name.begin(), name.end(), '_', '-');
  if (name == "budget-ns") return "max";
  if (name.starts_with("budget-")) name.erase(0, name.find('-') + 1);
  if (name.ends_with("-ns")) name.erase(name.rfind('-'));
  return name;
}

// A budget without a limit for each name that there is.
std::vector<Budget> budget_kinds(const Profile& profile) {
  std::vector<Budget> kinds;
  for (const MetricDefinition& metric : metric_table()) {
    kinds.push_back({.metric = metric});
    if (metric.source == Source::kHeap) kinds.push_back({.metric = metric, .with_callees = true});
  }
  for (const Counter& counter : profile.counters) {
    if (find_definition(counter.name) == nullptr) kinds.push_back({.metric = counter_definition(counter.name)});
  }
  return kinds;
}

Budget require_kind(std::string_view word, const std::string& origin, const Profile& profile) {
  const std::string wanted = metric_named(word);
  std::vector<std::string> names;
  for (const Budget& kind : budget_kinds(profile)) {
    if (metric_named(kind.metric_name()) == wanted) return kind;
    if (!kind.with_callees) names.push_back(kind.metric_name());
  }
  throw InputError(
      fmt::format("{}: there is no metric \"{:.40}\"; there are {}, and those of the heap with callees, "
                  "such as total-allocs",
                  origin, word, join(names, ", ")));
}

Budget parse_limit(std::string_view word, std::string_view limit, const std::string& origin, const Profile& profile) {
  Budget budget = require_kind(word, origin, profile);
  budget.growth = limit.starts_with('+');
  budget.origin = origin;
  const auto value = budget.growth ? parse_percent(limit.substr(1)) : parse_amount(limit, budget.metric.unit);
  if (!value) {
    throw InputError(fmt::format("{}: {} takes {} or a growth such as +10%, not \"{:.40}\"", origin, word,
                                 describe_amount(budget.metric.unit), limit));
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

std::vector<Budget> parse_budgets(const Rule& rule, const Profile& profile) {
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
    budgets.insert(budgets.begin(), parse_limit(word, limit, rule.origin, profile));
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
      for (std::string& line : lines) line = trim(line);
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
      for (Budget& budget : parse_budgets(rule, profile)) {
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

}  // namespace hperf::analysis
