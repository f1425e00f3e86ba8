#include "collector/analysis/source_budgets.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <deque>

#include "collector/analysis/declarations.h"
#include "collector/analysis/source_finder.h"
#include "collector/support/error.h"
#include "collector/support/folder.h"
#include "collector/support/pattern.h"
#include "collector/support/text.h"
#include "collector/symbols/names.h"
#include "collector/symbols/origin.h"

namespace hperf::analysis {
namespace {

constexpr std::string_view kMark = "hperf";

// Whether it starts as a limit does, with a metric and soon a number.
bool starts_with_limit(std::string_view text) {
  const std::string_view word = text.substr(0, text.find_first_of(" \t=<>:("));
  const size_t number = text.find_first_not_of(" \t=<>:(+", word.size());
  return number != std::string_view::npos && std::isdigit(static_cast<unsigned char>(text[number])) != 0 &&
         (word.starts_with("budget") || names_a_quantity(word));
}

// The part of a comment's line that is meant as a budget, well spelt or not. Without a colon, "hperf" is often prose.
std::string_view budget_in(std::string_view comment, bool follows_budget) {
  const std::string lower = lower_case(comment);
  const auto rest_from = [&](size_t at, const char* skipped) {
    return trim(std::string_view(lower).substr(std::min(lower.find_first_not_of(skipped, at), lower.size())));
  };
  const auto as_written = [&](std::string_view part) {
    return comment.substr(part.data() - lower.data(), part.size());
  };
  for (size_t at = lower.find(kMark); at != std::string::npos; at = lower.find(kMark, at + 1)) {
    const std::string_view next = rest_from(at + kMark.size(), " \t"), rest = rest_from(at + kMark.size(), " \t:_-");
    if (next.starts_with("::")) continue;
    const bool is_announced =
        next.starts_with(':') && (rest.starts_with("budget") || rest.find('=') != std::string_view::npos);
    if (is_announced || starts_with_limit(rest) ||
        (rest.starts_with("budget") && rest.find('=') != std::string_view::npos))
      return as_written(rest);
  }
  const std::string_view rest = rest_from(0, " \t*/!<");
  return follows_budget && starts_with_limit(rest) ? as_written(rest) : std::string_view();
}

bool is_fortran(const std::filesystem::path& file) {
  const std::string extension = lower_case(file.extension().native());
  return extension == ".f" || extension == ".for" || starts_with_any(extension, {".f0", ".f9"});
}

class BudgetSearch {
 public:
  BudgetSearch(const Profile& profile, ProgramCode& code, const SourceChoice& choice)
      : profile_(profile), code_(code), choice_(choice), declarations_(profile, code) {}

  SourceBudgets run() {
    std::set<std::string> of_functions, named = code_.source_files();
    bool lacks_places = false;
    for (const Function& function : profile_.functions) {
      if (function.system || function.kind == FunctionKind::kMarker) continue;
      lacks_places |= function.kind == FunctionKind::kFunction && function.file.empty();
      // The runtime has functions that are linked into the program, such as __divti3.
      if (!function.file.empty() && (function.timed() || !function.name.starts_with("__")))
        of_functions.insert(function.file);
    }
    named.insert(of_functions.begin(), of_functions.end());
    std::erase_if(named, [&](const std::string& file) { return is_skipped(file); });
    if (lacks_places && named.empty())
      result_.remarks.emplace_back("the program was built without -g, so budgets in its comments cannot be found");

    SourceFinder finder(named, code_.build_folders(), choice_.folders);
    for (const std::string& file : named) {
      if (const std::optional<std::filesystem::path> path = finder.find(file)) {
        enqueue(file, *path);
      } else if (of_functions.contains(file)) {
        result_.unreadable_files.push_back(file);
      }
    }
    for (; !pending_.empty(); pending_.pop_front()) search(pending_.front().first, pending_.front().second, finder);
    return std::move(result_);
  }

 private:
  bool is_skipped(const std::string& file) const {
    return symbols::is_system_code("", file, false) ||
           std::ranges::any_of(choice_.ignored, [&](const std::string& part) { return matches_part(part, file); });
  }

  // Functions are known by the name that the debug information has, so one file is read under each of those.
  void enqueue(const std::string& name, const std::filesystem::path& path) {
    std::error_code ignored;
    seen_.insert(canonical(path, ignored));
    pending_.emplace_back(name, path);
  }

  void follow(const Include& include, const std::filesystem::path& includer, SourceFinder& finder) {
    const std::vector<std::filesystem::path> headers = finder.find(include, includer);
    for (const std::filesystem::path& header : headers) {
      std::error_code error;
      if (!is_skipped(header) && is_regular_file(header, error) && !seen_.contains(canonical(header, error)))
        enqueue(header, header);
    }
    if (headers.empty() && include.is_quoted && !include.is_conditional && result_.remarks.empty() &&
        !is_skipped(include.name) && !finder.is_system_header(include)) {
      result_.remarks.push_back(
          fmt::format("cannot look for budgets in {}, which {} includes; --source FOLDER finds it", include.name,
                      includer.string()));
    }
  }

  void search(const std::string& name, const std::filesystem::path& path, SourceFinder& finder) {
    SourceText source;
    try {
      source = split_source(read_lines(path), is_fortran(path));
    } catch (const InputError&) {
      return result_.unreadable_files.push_back(name);
    }
    for (const Include& include : source.includes) follow(include, path, finder);
    std::vector<Clause> clauses;
    int last_line = -1;
    for (const CommentLine& comment : source.comments) {
      const std::string_view text = budget_in(comment.text, comment.line == last_line + 1 && !comment.follows_code);
      if (text.empty()) continue;
      last_line = comment.line;
      if (clauses.empty()) clauses = clauses_of(source);
      const Rule rule{std::string(text), fmt::format("{}:{}", path.string(), comment.line)};
      std::vector<Budget> budgets = parse_budgets(rule, profile_);
      try {
        if (!budgets[0].subject.empty())
          throw InputError("expected budget_METRIC=LIMIT, but found \"" + budgets[0].subject + "\"");
        const Clause* clause = clause_for(comment, clauses);
        if (clause == nullptr) throw InputError("this budget matches no function: it ends the file");
        add(budgets, declarations_.find({name, written_ns(path) > profile_.end_ns, source, *clause}));
      } catch (const InputError& error) {
        throw InputError(fmt::format("{}: {}; --ignore-source PATTERN skips a file", rule.origin, error.what()));
      }
    }
  }

  void add(std::vector<Budget>& budgets, const Declared& declared) {
    const bool ran = !declared.functions.empty();
    const std::vector<Index>& found = ran ? declared.functions : declared.idle_functions;
    const std::string& name = (ran ? profile_ : code_.idle()).functions[found[0]].name;
    for (Budget& budget : budgets) {
      budget.subject = found.size() > 1 ? symbols::without_template_arguments(name) : name;
      budget.in_source = true;
      (ran ? budget.functions : budget.idle_functions) = found;
      result_.budgets.push_back(std::move(budget));
    }
  }

  const Profile& profile_;
  ProgramCode& code_;
  const SourceChoice& choice_;
  Declarations declarations_;
  std::set<std::filesystem::path> seen_;
  std::deque<std::pair<std::string, std::filesystem::path>> pending_;
  SourceBudgets result_;
};

}  // namespace

SourceBudgets find_source_budgets(const Profile& profile, ProgramCode& code, const SourceChoice& choice) {
  return BudgetSearch(profile, code, choice).run();
}

}  // namespace hperf::analysis
