#include "collector/analysis/check.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <tuple>

#include "collector/analysis/growth.h"
#include "collector/analysis/names.h"
#include "collector/analysis/noise.h"
#include "collector/support/error.h"
#include "collector/symbols/shown_name.h"

namespace hperf::analysis {
namespace {

// What one budget measures apart in one run.
struct Subjects {
  std::vector<std::string> names;
  FunctionGroups groups;  // For each name. A function that did not run has an empty one.
  bool of_wildcard = false;
};

struct Reading {
  Value value;
  const Gauge* gauge;
  std::vector<Index> functions;
};

// One line of the answer, over all runs.
struct ResultLine {
  const Budget* budget;
  std::string subject;
  std::vector<Reading> now;
  std::vector<Reading> before;
};

void require_idle(const Budget& budget, const Profile& profile, ProgramCode& code) {
  const std::vector<Index> idle =
      budget.in_source ? budget.idle_functions : find_functions(code.idle(), budget.subject);
  for (const Index function : idle) code.require_visible(function, budget);
  if (!idle.empty()) return;
  try {
    require_functions(profile, budget.subject);
  } catch (const InputError& error) {
    if (code.changed_files().empty()) throw;
    throw InputError(std::string(error.what()) + " (" + code.changed_files()[0] +
                     " has changed or gone, so it cannot tell whether the program had one)");
  }
}

Subjects subjects_of(const Budget& budget, const CheckedRun& run, const FunctionFinder& finder) {
  const Profile& profile = run.gauge->profile();
  if (budget.subject.empty()) return {{""}, {{}}};
  const std::vector<Index> found = budget.in_source ? budget.functions : finder.find(budget.subject);
  if (found.empty()) require_idle(budget, profile, *run.code);
  const bool literal = budget.in_source || found.empty() || budget.subject.find_first_of("*?") == std::string::npos ||
                       profile.functions[found[0]].signature.find(budget.subject) != std::string::npos;
  if (literal) return {{budget.subject}, {found}};
  // A wildcard is not meant to catch the standard library, or functions that were never timed.
  const bool heap_only = overall_costs(profile).calls == 0;
  std::map<std::string, std::vector<Index>> by_name;
  for (const Index index : found) {
    const Function& function = profile.functions[index];
    if (!is_plumbing(function) && (function.min_ns || heap_only)) by_name[function.name].push_back(index);
  }
  if (by_name.empty()) return {{budget.subject}, {found}};
  Subjects subjects{.of_wildcard = true};
  for (auto& [name, functions] : by_name) {
    subjects.names.push_back(name);
    subjects.groups.push_back(std::move(functions));
  }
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

class Baseline {
 public:
  explicit Baseline(const Gauge& gauge) : gauge_(gauge), finder_(gauge.profile()) {
    for (Index at = 0; at < std::ssize(gauge.profile().functions); ++at) {
      const Function& function = gauge.profile().functions[at];
      if (!is_plumbing(function)) by_name_[function.name].push_back(at);
    }
  }

  const Gauge& gauge() const { return gauge_; }

  FunctionGroups groups_for(const Budget& budget, const Subjects& subjects, const Profile& profile) const {
    if (budget.subject.empty()) return {{}};
    if (!subjects.of_wildcard) {
      const std::vector<Index> same = same_definition(gauge_.profile(), profile, budget.functions);
      return {same.empty() ? finder_.find(budget.subject) : same};
    }
    FunctionGroups groups;
    for (const std::string& name : subjects.names) {
      const auto found = by_name_.find(name);
      groups.push_back(found != by_name_.end() ? found->second : std::vector<Index>());
    }
    return groups;
  }

 private:
  const Gauge& gauge_;
  FunctionFinder finder_;
  std::unordered_map<std::string_view, std::vector<Index>> by_name_;
};

std::vector<Value> measure(const Gauge& gauge, const Budget& budget, const Subjects& subjects,
                           const FunctionGroups& groups, const char* title) {
  if (budget.subject.empty() && !budget.metric.describes_runs())
    throw InputError(budget.metric_name() + " needs a function or scope");
  if (!budget.subject.empty() && !budget.metric.describes_functions())
    throw InputError(budget.metric_name() + " is a figure of the whole run; for a function use total");
  std::vector<Value> values =
      budget.subject.empty() ? std::vector{gauge.of_run(budget)} : gauge.of_groups(groups, budget);
  for (size_t at = 0; at < values.size(); ++at) {
    if (values[at].known()) continue;
    throw InputError(budget.metric_name() + " was not measured in " + title +
                     (subjects.of_wildcard ? " for " + subjects.names[at] : ""));
  }
  return values;
}

class ResultTable {
 public:
  explicit ResultTable(const std::vector<std::unique_ptr<Gauge>>& baselines) {
    for (const std::unique_ptr<Gauge>& gauge : baselines) baselines_.emplace_back(*gauge);
  }

  void add(const Budget& budget, const CheckedRun& run, const FunctionFinder& finder) {
    const Subjects subjects = subjects_of(budget, run, finder);
    const std::vector<Value> values = measure(*run.gauge, budget, subjects, subjects.groups, "this run");
    std::vector<size_t> places;
    for (size_t at = 0; at < values.size(); ++at) {
      const std::string& name = subjects.names[at];
      const Key key{budget.origin, budget.in_source ? "" : name, budget.key(), budget.limit, budget.growth};
      places.push_back(positions_.try_emplace(key, lines_.size()).first->second);
      if (places[at] == lines_.size()) lines_.push_back({&budget, name});
      lines_[places[at]].now.push_back({values[at], run.gauge.get(), subjects.groups[at]});
    }
    if (!budget.growth) return;
    if (baselines_.empty()) throw InputError("a limit on growth needs --baseline RUN");
    for (const Baseline& baseline : baselines_) {
      const std::vector<Value> earlier =
          measure(baseline.gauge(), budget, subjects, baseline.groups_for(budget, subjects, run.gauge->profile()),
                  "the baseline");
      for (size_t at = 0; at < earlier.size(); ++at) {
        std::vector<Reading>& before = lines_[places[at]].before;
        if (before.size() < baselines_.size()) before.push_back({earlier[at], &baseline.gauge()});
      }
    }
  }

  std::vector<ResultLine>& lines() { return lines_; }

 private:
  using Key = std::tuple<std::string, std::string, std::string, double, bool>;

  std::vector<Baseline> baselines_;
  std::map<Key, size_t> positions_;
  std::vector<ResultLine> lines_;
};

const Reading& deciding_reading(std::vector<Reading>& readings, const MetricDefinition& metric) {
  std::ranges::stable_sort(readings, [&](const Reading& a, const Reading& b) {
    return metric.worse == Worse::kMore ? a.value.amount < b.value.amount : a.value.amount > b.value.amount;
  });
  return readings[varies(metric) ? readings.size() / 2 : readings.size() - 1];
}

CheckResult judge(ResultLine& line) {
  const Budget& budget = *line.budget;
  const Reading& now = deciding_reading(line.now, budget.metric);
  CheckResult result{budget, line.subject, now.value, budget.limit};
  result.idle = !budget.subject.empty() &&
                std::ranges::all_of(line.now, [](const Reading& reading) { return reading.functions.empty(); });
  if (std::ranges::any_of(line.now, [](const Reading& one) { return one.value.standing == Standing::kAtLeast; }))
    result.value = {now.value.amount, Standing::kAtLeast, now.value.amount};
  if (budget.growth) {
    result.baseline = deciding_reading(line.before, budget.metric).value;
    const auto was = static_cast<double>(result.baseline.amount);
    result.allowed = was + was * (budget.metric.worse == Worse::kMore ? budget.limit : -budget.limit);
  }
  // 1.1 ms must not come out a hair under 1,100,000 ns.
  if (is_whole(budget.metric.unit)) result.allowed = std::floor(result.allowed + 1e-3);
  return result;
}

}  // namespace

std::vector<CheckResult> check_budgets(const std::vector<CheckedRun>& runs,
                                       const std::vector<std::unique_ptr<Gauge>>& baselines) {
  // Each costs a pass over both runs.
  constexpr int kMostExplained = 20;
  ResultTable table(baselines);
  for (const CheckedRun& run : runs) {
    const FunctionFinder finder(run.gauge->profile());
    for (const Budget& budget : run.budgets) {
      try {
        table.add(budget, run, finder);
      } catch (const InputError& error) {
        throw InputError(budget.origin + ": " + error.what());
      }
    }
  }
  std::vector<CheckResult> results;
  int explained = 0;
  for (ResultLine& line : table.lines()) {
    CheckResult& result = results.emplace_back(judge(line));
    const Budget& budget = result.budget;
    if (!budget.growth || !result.breached() || explained == kMostExplained) continue;
    if (!budget.subject.empty() && !budget.with_callees && budget.metric.aggregation != Aggregation::kWithCallees)
      continue;
    const Reading& now = deciding_reading(line.now, budget.metric);
    result.grown =
        find_growth(*deciding_reading(line.before, budget.metric).gauge, *now.gauge, budget.metric, now.functions);
    ++explained;
  }
  return results;
}

int64_t count_breaches(const std::vector<CheckResult>& results) {
  return std::count_if(results.begin(), results.end(), [](const CheckResult& result) { return result.breached(); });
}

}  // namespace hperf::analysis
