// From the tree to each function's figures, and how far those can be trusted. docs/accuracy.md has the reasons.
#include <algorithm>
#include <cmath>

#include "agent/format/calls.h"
#include "collector/model/cpu.h"
#include "collector/model/folded_totals.h"
#include "collector/model/profile.h"

namespace hperf {
inline namespace model {
namespace {

// In real code a hook costs anything from nothing, where it hides behind other work, to three times its calibrated
// cost.
constexpr int64_t kMostExtraHookCosts = 2;
// A time that is under this many times the hooks' cost within it is given as a range.
constexpr int64_t kTrustedMultiple = 4;
// Fewer samples in a whole run say less than a range does.
constexpr double kLeastSamplesToRank = 10;
constexpr double kBucketError = 0.0625;

// With callees. Time in recursion counts once.
struct Inclusive {
  int64_t self_ns = 0;
  int64_t hooks_ns = 0;
  int64_t least_ns = 0;
  int64_t cpu_ns = 0;

  void operator+=(const Inclusive& other) { *this = combine(*this, other, std::plus()); }
};

// What all of a run's functions are judged by.
struct Conditions {
  HookCost hook;
  double period_ns;  // Of samples, or 0.
  double stretch;    // By how much pre-emption lengthened the time on a CPU.
  double cpu_ns;     // The program's own in all; known with samples.
  bool has_unhooked;

  // Only a function with a long call can have been pre-empted.
  double stretch_of(const Function& function) const {
    constexpr int64_t kShortestPreemptionNs = 200'000;
    return function.max_ns.value_or(INT64_MAX) < kShortestPreemptionNs ? 1 : stretch;
  }
};

int64_t scaled_ns(int64_t ns, double factor) {
  return static_cast<int64_t>(std::min(static_cast<double>(ns) * factor, static_cast<double>(INT64_MAX / 4)));
}

// Hooks are pre-empted too, and none of that has been taken out.
int64_t least_self_ns(const Costs& costs, double stretch) {
  return std::max<int64_t>(0, costs.self_ns - scaled_ns(costs.hooks_ns, (1 + kMostExtraHookCosts) * stretch - 1));
}

std::vector<Inclusive> inclusive_by_function(const Profile& profile, const Conditions& conditions) {
  const std::vector<Node>& nodes = profile.tree.nodes;
  const std::vector<bool> outermost = outermost_nodes(profile.tree);
  std::vector<Inclusive> of_node(nodes.size()), of_function(profile.functions.size());
  for (size_t node = nodes.size(); node-- > 0;) {
    const Costs& costs = nodes[node].costs;
    const double stretch = conditions.stretch_of(profile.functions[nodes[node].function]);
    of_node[node] += {costs.self_ns, costs.hooks_ns, least_self_ns(costs, stretch), costs.cpu_self_ns};
    if (nodes[node].parent != kNone) of_node[nodes[node].parent] += of_node[node];
    if (outermost[node]) of_function[nodes[node].function] += of_node[node];
  }
  return of_function;
}

std::optional<int64_t> raw_median_ns(const Function& function) {
  Function raw{.latency = function.latency};
  for (LatencyBucket& bucket : raw.latency) bucket.ns = static_cast<double>(bucket.raw_ns);
  sort_latency(raw);
  return percentile_ns(raw, 0.5);
}

void set_ranges(Function& function, const Inclusive& inclusive, const Conditions& conditions) {
  const HookCost& hook = conditions.hook;
  const double stretch = conditions.stretch_of(function);
  const Costs& costs = function.costs;
  const auto calls = static_cast<double>(costs.calls);
  // A short call's work may go on while its exit hook runs.
  const auto overlap_ns = static_cast<int64_t>(calls * hook.outside);
  const auto own_hooks_ns = static_cast<int64_t>(calls * hook.inside);
  const std::optional<int64_t> median = percentile_ns(function, 0.5);
  // Pre-emption lifts the mean, but not the median.
  const double lift = median < int64_t{format::kShortestTimeableNs} ? stretch : 1;
  const bool is_short = static_cast<double>(costs.total_ns) < calls * format::kShortestTimeableNs * lift;
  if (inclusive.hooks_ns == 0 || function.unhooked) return;
  const auto drowns = [&](int64_t hooks_ns, int64_t ns) {
    return is_short || scaled_ns(hooks_ns - own_hooks_ns, kTrustedMultiple * stretch) > ns;
  };
  if (drowns(costs.hooks_ns, costs.self_ns))
    function.self_range = {least_self_ns(costs, stretch), costs.self_ns + costs.hooks_ns + overlap_ns};
  if (!drowns(inclusive.hooks_ns, inclusive.self_ns)) return;

  // Calls of a folded recursion lie outside the function's nodes, and are taken to be like those within.
  const double whole =
      inclusive.self_ns > 0 ? static_cast<double>(costs.total_ns) / static_cast<double>(inclusive.self_ns) : 1;
  const auto low = static_cast<int64_t>(static_cast<double>(inclusive.least_ns) * whole);
  function.total_range = {
      low, costs.total_ns + static_cast<int64_t>(static_cast<double>(inclusive.hooks_ns) * whole) + overlap_ns};
  const std::optional<int64_t> raw_median = raw_median_ns(function);
  if (!median || !raw_median) return;
  const int64_t least =
      std::max<int64_t>(0, *median - kMostExtraHookCosts * std::max<int64_t>(0, *raw_median - *median));
  const double share = costs.total_ns > 0 ? static_cast<double>(low) / static_cast<double>(costs.total_ns) : 0;
  function.median_range = {
      static_cast<int64_t>(std::max(static_cast<double>(least), static_cast<double>(*median) * share) *
                           (1 - kBucketError)),
      static_cast<int64_t>(static_cast<double>(std::max(*median, *raw_median)) * (1 + kBucketError) + hook.outside)};
}

// Whether that cannot all have been CPU time. Known pre-emption makes too few samples easier to believe.
bool is_more_than_ran(int64_t ns, const Function& function, const Conditions& conditions) {
  constexpr double kStretchOfABusyMachine = 1.1;
  const bool was_busy = conditions.stretch_of(function) > kStretchOfABusyMachine;
  if (was_busy && static_cast<double>(ns) > conditions.cpu_ns) return true;
  const double due = static_cast<double>(ns) / conditions.period_ns;
  const double margin = was_busy ? 2 * std::sqrt(due) : 4 * std::sqrt(due) + 1;
  return static_cast<double>(function.costs.own_cpu_ns) / conditions.period_ns < due - margin;
}

void split_self_time(Function& function, const Conditions& conditions) {
  const double period_ns = conditions.period_ns;
  const Costs& costs = function.costs;
  // Below an instrumented call, these times are that call's.
  const bool is_below_a_call = function.allocates_for_caller || costs.cpu_self_ns + costs.blocked_ns != 0;
  if (!function.timed() && costs.own_cpu_ns + costs.own_blocked_ns == 0 && is_below_a_call) {
    function.running = function.waiting = {};
    return;
  }
  const Value sampled{static_cast<Amount>(costs.own_cpu_ns), Standing::kSampled};
  function.waiting = Value::exact(costs.own_blocked_ns);
  if (!function.timed() || function.unhooked || (conditions.has_unhooked && period_ns > 0)) {
    function.running = period_ns > 0 ? sampled : Value();
    return;
  }
  const int64_t unblocked_ns = std::max<int64_t>(0, costs.self_ns - costs.own_blocked_ns);
  function.running = Value::measured(unblocked_ns, costs.self_estimated());
  if (function.self_range) {
    const auto [low, high] = *function.self_range;
    function.running = Value::range(unblocked_ns, std::max<int64_t>(0, low - costs.own_blocked_ns),
                                    std::max(unblocked_ns, high - costs.own_blocked_ns));
    const bool has_many_samples = period_ns > 0 && conditions.cpu_ns >= kLeastSamplesToRank * period_ns;
    if (has_many_samples && function.running.high > period_ns) function.running = sampled;
  } else if (period_ns > 0 && is_more_than_ran(unblocked_ns, function, conditions)) {
    // It was pre-empted, or blocked where no wrapper saw it.
    function.running = sampled;
    function.waiting = {costs.self_ns - sampled.amount, Standing::kSampled};
  }
}

}  // namespace

void sum_functions(Profile& profile) {
  const CallTree& tree = profile.tree;
  std::vector<Costs> sums = costs_by_function(tree, profile.functions.size());
  bound_folded_totals(profile, sums);
  const CpuTotals cpu = cpu_totals(profile);
  const Conditions conditions{costliest_hooks(profile), sample_period_ns(profile), 1 / share_on_cpu(cpu.times),
                              cpu.samples ? static_cast<double>(cpu.own_ns()) : 0,
                              std::ranges::any_of(profile.functions, &Function::unhooked)};
  const std::vector<Inclusive> inclusive = inclusive_by_function(profile, conditions);
  Costs overall;
  for (const Costs& sum : sums) overall += sum;
  const double cpu_share = std::min(
      1.0, static_cast<double>(overall.cpu_self_ns) / static_cast<double>(std::max<int64_t>(overall.self_ns, 1)));

  for (size_t index = 0; index < sums.size(); ++index) {
    Function& function = profile.functions[index];
    function.costs = sums[index];
    function.counters.assign(profile.counters.size(), 0);
    // The samples of a folded recursion hang on its outermost call, so those in between get their share by the clock.
    const auto folded_ns = static_cast<int64_t>(static_cast<double>(function.costs.folded_ns) * cpu_share);
    function.cpu_total_ns =
        std::clamp(inclusive[index].cpu_ns + folded_ns, function.costs.cpu_self_ns, overall.cpu_self_ns);
    // Single calls are corrected by the calibration alone, and totals also by what the samples show.
    if (!profile.raw && !function.unhooked && function.max_ns > function.costs.total_ns) {
      function.max_ns = function.costs.total_ns;
      function.min_ns = std::min(function.min_ns, function.max_ns);
    }
    function.self_range = function.total_range = function.median_range = std::nullopt;
    if (!profile.raw && function.timed() && function.kind != FunctionKind::kMarker)
      set_ranges(function, inclusive[index], conditions);
    split_self_time(function, conditions);
  }
  for (size_t which = 0; which < tree.counters.size(); ++which) {
    for (size_t node = 0; node < tree.nodes.size(); ++node) {
      profile.functions[tree.nodes[node].function].counters[which] += tree.counters[which][node];
    }
  }
}

}  // namespace model
}  // namespace hperf
