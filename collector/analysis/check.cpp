#include "collector/analysis/check.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "collector/analysis/names.h"
#include "collector/analysis/plumbing.h"
#include "collector/support/error.h"

namespace hperf {
namespace {

// "allocs" for "total-allocs".
std::string own_metric(const std::string& metric) {
  return metric.starts_with("total-") ? metric.substr(metric.find('-') + 1) : metric;
}

class Gauge {
 public:
  explicit Gauge(const Profile& profile) : whole_(profile), folded_(profile) { hide_plumbing(folded_); }

  // No functions stand for the whole run.
  int64_t measure(const std::vector<Index>& functions, const std::string& metric) const {
    const std::optional<int64_t> value = functions.empty() ? of_run(metric) : of_functions(functions, metric);
    if (!value) throw InputError(metric + " was not measured in this run");
    return *value;
  }

 private:
  std::optional<int64_t> of_run(const std::string& metric) const {
    if (metric == "wall") return whole_.end_ns - whole_.start_ns;
    if (metric == "max" || metric == "p50" || metric == "p90" || metric == "p99")
      throw InputError(metric + " needs a function or scope");
    Function run{.costs = overall_costs(whole_)};
    if (run.costs.calls == 0) run.kind = FunctionKind::kUnwound;
    if (whole_.heap) run.costs.heap = whole_.heap->totals;
    return require_figure(whole_, own_metric(metric)).of(run);
  }

  std::optional<int64_t> of_functions(const std::vector<Index>& functions, const std::string& metric) const {
    if (metric == "wall") throw InputError("wall is a figure of the whole run; for a function use total");
    if (metric.starts_with("total-")) {
      const std::vector<int64_t> values = inclusive_values(whole_.tree, require_metric(whole_, own_metric(metric)));
      std::vector<bool> members(whole_.functions.size());
      for (const Index function : functions) members[function] = true;
      int64_t sum = 0;
      for (const Index node : topmost_nodes(whole_.tree, members)) sum += values[node];
      return sum;
    }
    const bool library = std::any_of(functions.begin(), functions.end(),
                                     [&](Index function) { return is_plumbing(whole_.functions[function]); });
    return require_figure(whole_, metric).of(sum_of(library ? whole_ : folded_, functions));
  }

  const Profile& whole_;
  Profile folded_;
};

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

}  // namespace

std::vector<CheckResult> check_budgets(const std::vector<Budget>& budgets, const Profile& profile,
                                       const Profile* baseline) {
  const Gauge gauge(profile);
  const std::optional<Gauge> earlier = baseline != nullptr ? std::optional<Gauge>(*baseline) : std::nullopt;
  std::vector<CheckResult> results;
  for (const Budget& budget : budgets) {
    try {
      for (const auto& [subject, functions] : subjects_of(budget, profile)) {
        CheckResult result{budget, subject, gauge.measure(functions, budget.metric), budget.limit};
        result.estimated =
            budget.unit == Unit::kNanoseconds && !functions.empty() && sum_of(profile, functions).costs.estimated;
        if (budget.growth) {
          if (!earlier) throw InputError("a limit on growth needs --baseline RUN");
          const std::vector<Index> then = subject.empty() ? functions : find_functions(*baseline, subject);
          const int64_t was = then.empty() && !subject.empty() ? 0 : earlier->measure(then, budget.metric);
          result.baseline = was;
          result.allowed = static_cast<double>(was) + static_cast<double>(was) * budget.limit;
        }
        // Figures are whole, and 1.1 ms must not come out a hair under 1,100,000 ns.
        result.allowed = std::floor(result.allowed + 1e-3);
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

}  // namespace hperf
