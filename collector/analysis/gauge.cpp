#include "collector/analysis/gauge.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "collector/analysis/gaps.h"
#include "collector/analysis/heap_shares.h"
#include "collector/analysis/leaks.h"
#include "collector/analysis/plumbing.h"
#include "collector/model/metric.h"
#include "collector/support/error.h"

namespace hperf::analysis {
namespace {

Value at_least(Amount amount) { return {amount, Standing::kAtLeast, amount}; }

// A limit applies to the figure itself, even to one that is too short to trust.
Value budgeted_value(const Metric& metric, const Function& function) {
  const Value value = metric.of(function);
  if (!value.known() || value.standing == Standing::kSampled || value.standing == Standing::kAtLeast) return value;
  if (metric.key == "max-ns" && function.costs.estimated) return at_least(value.amount);
  return Value::measured(value.amount, metric.is_estimate(function.costs) || value.standing == Standing::kRange);
}

// Without its hooks, or within a folded recursion, a function is missing from the paths of some callees.
bool misses_callees(const Function& function) { return function.unhooked || function.costs.folded_ns > 0; }

Value budgeted_value(const Metric& metric, const HeapCosts& costs, bool lacks_callees) {
  const Value value = metric.of(costs);
  return value.known() && lacks_callees ? at_least(value.amount) : value;
}

bool needs_calls(const MetricDefinition& metric) { return metric.source == Source::kCalls || metric.is_timed(); }

std::optional<double> figure_of(const Value& value) {
  return value.known() && value.standing != Standing::kAtLeast ? std::optional<double>(value.amount) : std::nullopt;
}

// A summary has the figure with callees only where that differs.
std::optional<double> look_up(const Figures& figures, const Quantity& quantity) {
  auto found = figures.find(quantity.key());
  if (found == figures.end()) found = figures.find(quantity.metric.key);
  return found != figures.end() ? found->second : std::nullopt;
}

}  // namespace

RunGauge::RunGauge(const Profile& profile, const std::vector<std::string>& suppressions)
    : whole_(profile), folded_(profile), has_unhooked_(std::ranges::any_of(profile.functions, &Function::unhooked)) {
  excuse_leaks(folded_, suppressions);
  run_ = whole_run(folded_);
  if (folded_.heap) std::swap(heap_, *folded_.heap);
  hide_plumbing(folded_);
}

Value RunGauge::of_run(const Quantity& quantity) const {
  const Value value = Metric(quantity.metric, whole_).of(run_);
  return value.known() && has_unhooked_ && quantity.metric.source == Source::kCalls ? at_least(value.amount) : value;
}

std::vector<Value> RunGauge::of_groups(const FunctionGroups& groups, const Quantity& quantity) const {
  const Metric metric(quantity.metric, whole_);
  std::vector<Value> values(groups.size());
  if (!metric.available()) return values;
  const auto has = [&](size_t group, auto property) {
    return std::ranges::any_of(groups[group], [&](Index at) { return property(whole_.functions[at]); });
  };
  if (metric.source == Source::kHeap) {
    const std::vector<HeapCosts> costs = heap_shares(whole_, heap_, groups, quantity.with_callees);
    for (size_t at = 0; at < groups.size(); ++at)
      values[at] = budgeted_value(metric, costs[at], quantity.with_callees && has(at, misses_callees));
    return values;
  }
  const std::vector<Function> folded = sums_of(folded_, groups), unfolded = sums_of(whole_, groups);
  for (size_t at = 0; at < groups.size(); ++at) {
    if (!groups[at].empty()) {
      values[at] = budgeted_value(metric, has(at, is_plumbing) ? unfolded[at] : folded[at]);
    } else if (run_.timed() || !needs_calls(metric)) {
      values[at] = Value::exact(0);
    }
  }
  return values;
}

Summary RunGauge::summarize() const {
  Summary summary{.figures = std::vector<Figures>(whole_.functions.size())};
  FunctionGroups singles;
  for (Index at = 0; at < std::ssize(whole_.functions); ++at) singles.push_back({at});
  const std::array shares = {heap_shares(whole_, heap_, singles, false), heap_shares(whole_, heap_, singles, true)};
  for (const Quantity& quantity : quantities_of(whole_)) {
    const Metric metric(quantity.metric, whole_);
    if (!metric.available()) continue;
    if (metric.describes_runs() && !quantity.with_callees) summary.of_run[quantity.key()] = figure_of(of_run(quantity));
    for (size_t at = 0; metric.describes_functions() && at < singles.size(); ++at) {
      const Function& function = whole_.functions[at];
      const std::optional<double> figure =
          figure_of(metric.source == Source::kHeap
                        ? budgeted_value(metric, shares[quantity.with_callees][at],
                                         quantity.with_callees && misses_callees(function))
                        : budgeted_value(metric, is_plumbing(function) ? function : folded_.functions[at]));
      if (figure != figure_of(quantity.with_callees ? metric.of(shares[0][at]) : metric.of(function)))
        summary.figures[at][quantity.key()] = figure;
    }
  }
  for (const Gap& gap : find_gaps(whole_)) {
    if (gap.extent == Extent::kEverything) summary.gaps.push_back({gap.sentence, gap.signal});
  }
  return summary;
}

Value SummaryGauge::of_run(const Quantity& quantity) const {
  return Value::measured(look_up(summary_.of_run, quantity));
}

std::vector<Value> SummaryGauge::of_groups(const FunctionGroups& groups, const Quantity& quantity) const {
  std::vector<Value> values;
  values.reserve(groups.size());
  for (const std::vector<Index>& group : groups) values.push_back(of_group(group, quantity));
  return values;
}

Value SummaryGauge::of_group(const std::vector<Index>& functions, const Quantity& quantity) const {
  const MetricDefinition& metric = quantity.metric;
  if (functions.empty()) {
    if (!summary_.lists_all_functions) return {};
    const bool has_calls = look_up(summary_.of_run, {*find_definition("self-ns")}).has_value();
    return (metric.describes_runs() ? of_run(quantity).known() : has_calls) ? Value::exact(0) : Value();
  }
  std::vector<double> parts;
  for (const Index function : functions) {
    if (const std::optional<double> part = look_up(summary_.figures[function], quantity)) parts.push_back(*part);
  }
  if (parts.empty()) return {};
  if (metric.key == "min-ns") return Value::exact(std::ranges::min(parts));
  if (metric.key == "max-ns" || std::ssize(parts) - std::ranges::count(parts, 0) <= 1)
    return Value::exact(std::ranges::max(parts));
  if (quantity.with_callees || (!metric.adds_up() && metric.aggregation != Aggregation::kOfFunction)) {
    throw InputError("a summary has no " + quantity.metric_name() +
                     " for several functions together; name one by its signature, or give the run as the baseline");
  }
  return Value::exact(std::accumulate(parts.begin(), parts.end(), 0.0));
}

}  // namespace hperf::analysis
