#include "collector/analysis/check.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "collector/analysis/gauge.h"
#include "collector/analysis/names.h"
#include "collector/support/error.h"
#include "collector/symbols/shown_name.h"

namespace hperf::analysis {
namespace {

// What to measure apart, by the name to show.
std::map<std::string, std::vector<Index>> subjects_of(const Budget& budget, const Profile& profile) {
  if (budget.subject.empty() || !budget.functions.empty()) return {{budget.subject, budget.functions}};
  const std::vector<Index> found = require_functions(profile, budget.subject);
  const bool literal = budget.subject.find_first_of("*?") == std::string::npos ||
                       profile.functions[found[0]].signature.find(budget.subject) != std::string::npos;
  if (literal) return {{budget.subject, found}};
  // A wildcard is not meant to catch the standard library, or functions that were never timed.
  const bool heap_only = overall_costs(profile).calls == 0;
  std::map<std::string, std::vector<Index>> subjects;
  for (const Index index : found) {
    const Function& function = profile.functions[index];
    if (!is_plumbing(function) && (function.min_ns || heap_only)) subjects[function.name].push_back(index);
  }
  if (subjects.empty()) subjects[budget.subject] = found;
  return subjects;
}

// A comment stands above one definition: all its instances count, and no overload. Its line may have moved.
std::vector<Index> same_definition(const Profile& baseline, const Profile& profile,
                                   const std::vector<Index>& functions) {
  const auto known = std::find_if(baseline.functions.begin(), baseline.functions.end(), [&](const Function& old) {
    return old.line > 0 && std::any_of(functions.begin(), functions.end(), [&](Index index) {
             const Function& function = profile.functions[index];
             return old.signature == function.signature &&
                    symbols::short_location(old.file, 0) == symbols::short_location(function.file, 0);
           });
  });
  std::vector<Index> found;
  for (size_t at = 0; known != baseline.functions.end() && at < baseline.functions.size(); ++at) {
    if (baseline.functions[at].file == known->file && baseline.functions[at].line == known->line)
      found.push_back(static_cast<Index>(at));
  }
  return found;
}

Value baseline_value(const CheckResult& result, const Profile& profile, const Gauge& baseline) {
  const Budget& budget = result.budget;
  if (budget.subject.empty() && budget.functions.empty()) return baseline.of_run(budget);
  std::vector<Index> then = same_definition(baseline.profile(), profile, budget.functions);
  if (then.empty()) then = find_functions(baseline.profile(), result.subject);
  return baseline.of_functions(then, budget);
}

}  // namespace

std::vector<CheckResult> check_budgets(const std::vector<Budget>& budgets, const Profile& profile,
                                       const Profile* baseline) {
  const Gauge gauge(profile, "this run");
  std::optional<Gauge> earlier;
  if (baseline != nullptr) earlier.emplace(*baseline, "the baseline");
  std::vector<CheckResult> results;
  for (const Budget& budget : budgets) {
    try {
      for (const auto& [subject, functions] : subjects_of(budget, profile)) {
        CheckResult result{budget, subject,
                           functions.empty() ? gauge.of_run(budget) : gauge.of_functions(functions, budget),
                           budget.limit};
        if (budget.growth) {
          if (!earlier) throw InputError("a limit on growth needs --baseline RUN");
          result.baseline = baseline_value(result, profile, *earlier);
          const auto was = static_cast<double>(result.baseline.amount);
          result.allowed = was + was * (budget.metric.worse == Worse::kMore ? budget.limit : -budget.limit);
        }
        // 1.1 ms must not come out a hair under 1,100,000 ns.
        if (is_whole(budget.metric.unit)) result.allowed = std::floor(result.allowed + 1e-3);
        results.push_back(std::move(result));
      }
    } catch (const InputError& error) {
      throw InputError(budget.origin + ": " + error.what());
    }
  }
  return results;
}

int64_t count_breaches(const std::vector<CheckResult>& results) {
  return std::count_if(results.begin(), results.end(), [](const CheckResult& result) { return result.breached(); });
}

}  // namespace hperf::analysis
