#include "collector/analysis/notable_changes.h"

#include <algorithm>
#include <cmath>

#include "collector/analysis/noise.h"

namespace hperf::analysis {
namespace {

// A function's change of a time or counter is worth a line from this share of the whole run's.
constexpr double kLeastShareOfRun = 0.005;

bool is_listed_in_diffs(const MetricDefinition& metric) {
  const bool of_stacks = metric.stack_cost == &StackCosts::cpu_self_ns || metric.stack_cost == &StackCosts::blocked_ns;
  return of_stacks || (metric.listing == Listing::kEverywhere && metric.aggregation != Aggregation::kWithCallees &&
                       metric.aggregation != Aggregation::kOfFunction && metric.stack_cost == nullptr);
}

double larger_side(const Change& change) {
  return static_cast<double>(std::max(change.before.amount, change.after.amount));
}

// Times and counters move a little in every function. Those that do not add up are weighed by the function's time.
bool matters_to_the_run(const Diff& diff, const FunctionDiff& row, size_t which) {
  const MetricDefinition& metric = diff.metrics[which];
  if (!varies(metric)) return true;
  const char* whole_key = metric.is_timed() ? "self-ns" : metric.source == Source::kSamples ? "cpu-self-ns" : "wall-ns";
  const double run_ns = larger_side(diff.overall[diff.position_of(whole_key)]);
  if (metric.adds_up()) {
    const double whole = metric.unit == Unit::kNanoseconds ? run_ns : larger_side(diff.overall[which]);
    return std::abs(row.changes[which].delta()) >= kLeastShareOfRun * whole;
  }
  const bool of_calls = metric.aggregation == Aggregation::kSingleCalls;
  return larger_side(row.changes[diff.position_of(of_calls ? "total-ns" : "self-ns")]) >= kLeastShareOfRun * run_ns;
}

}  // namespace

std::vector<size_t> listed_metrics(const Diff& diff) {
  std::vector<size_t> listed;
  for (const char* key : {"calls", "allocs", "alloc-bytes", "peak-bytes"}) listed.push_back(diff.position_of(key));
  for (const bool varying : {false, true}) {
    for (size_t which = 0; which < diff.metrics.size(); ++which) {
      const MetricDefinition& metric = diff.metrics[which];
      if (varies(metric) == varying && is_listed_in_diffs(metric) && std::ranges::count(listed, which) == 0)
        listed.push_back(which);
    }
  }
  return listed;
}

bool has_changed(const Diff& diff, const FunctionDiff& row, size_t which) {
  const MetricDefinition& metric = diff.metrics[which];
  if (!metric.describes_functions() || metric.aggregation == Aggregation::kShareOfPeak) return false;
  // The one call of a function such as `main` says nothing of a distribution.
  const bool has_spread =
      metric.aggregation != Aggregation::kSingleCalls || larger_side(row.changes[diff.position_of("calls")]) > 1;
  return row.changes[which].moved() && has_spread;
}

bool has_changed_notably(const Diff& diff, const FunctionDiff& row, size_t which) {
  return has_changed(diff, row, which) && matters_to_the_run(diff, row, which);
}

}  // namespace hperf::analysis
