#include "collector/analysis/overhead.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>

#include "agent/format/hook_sites.h"
#include "collector/analysis/suggest.h"
#include "collector/model/cpu.h"
#include "collector/support/units.h"

namespace hperf::analysis {
namespace {

// Hooks without counters cost a fraction of this.
constexpr double kCostlyHookNs = 200;

template <typename Part>
int64_t sum_over_threads(const Profile& profile, Part part) {
  int64_t sum = 0;
  for (const Thread& thread : profile.threads) sum += std::invoke(part, thread);
  return sum;
}

// It may have been asked for and refused, which a note then says.
bool has_tried_lean_timing(const Process& process) {
  return process.timing == Timing::kLean || std::ranges::any_of(process.notes, [](const std::string& note) {
           return note.starts_with("HPERF_TIMING=lean");
         });
}

// The calls that lean timing would spare their hooks, by the agent's rule for hot and tiny functions.
int64_t calls_spared_by_lean_timing(const Profile& profile) {
  constexpr auto kHotCalls = static_cast<int64_t>(format::kHotCalls);
  int64_t spared = 0;
  for (const Function& function : profile.functions) {
    const int64_t calls = function.costs.calls;
    if (function.kind != FunctionKind::kFunction || calls <= kHotCalls) continue;
    // Pre-emption would distort the mean.
    if (percentile_ns(function, 0.9).value_or(INT64_MAX) < format::kTinyCallNs) spared += calls - kHotCalls;
  }
  return spared;
}

OverheadAdvice find_cure(const Profile& profile, int64_t overhead) {
  const auto is_read = [](const Counter& counter) { return counter.available && counter.name != "cpu-time"; };
  if (hook_ns(profile) > kCostlyHookNs && std::ranges::any_of(profile.counters, is_read)) {
    return {"Reading counters makes each hook slow; measure times without HPERF_COUNTERS.",
            "record again without HPERF_COUNTERS, for truer times"};
  }
  if (sum_over_threads(profile, &Thread::heap_overhead_ns) > overhead / 2) {
    return {"Most of that went on allocations; HPERF_HEAP=off leaves them out.",
            "record again with HPERF_HEAP=off, for truer times"};
  }
  if (filtered_calls(profile) > overall_costs(profile).calls) {
    return {
        "Filtered calls still ran their hooks. Record without filters, and ask `hperf suggest` for flags that drop "
        "them.",
        "record again without filters, and ask `hperf suggest` for flags that drop their functions"};
  }
  if (is_mostly_scopes(profile))
    return {"Most calls are scopes; put them around larger pieces of work.",
            "put the scopes around larger pieces of work"};

  const int64_t spared = calls_spared_by_lean_timing(profile);
  const double call_ns = call_cost_ns(profile), spared_ns = static_cast<double>(spared) * call_ns;
  if (spared_ns > static_cast<double>(overhead) / 2 && std::ranges::none_of(profile.processes, has_tried_lean_timing)) {
    // The calls that keep their hooks are the rarer ones, which miss the cache and cost about twice the mean.
    const double surcharge_ns = static_cast<double>(overall_costs(profile).calls - spared) * call_ns;
    return {fmt::format("HPERF_TIMING=lean takes them out of hot, tiny functions, which should leave about {}; for a "
                        "build without them, ask `hperf suggest`.",
                        format_duration(static_cast<double>(overhead) - spared_ns + surcharge_ns)),
            "record again with HPERF_TIMING=lean (`hperf record --timing lean`), which needs no rebuild"};
  }
  if (has_tiny_functions_to_drop(profile)) {
    return {"`hperf suggest` tells how to build without those of hot, tiny functions.",
            "ask `hperf suggest` for flags that leave the hot, tiny functions uninstrumented"};
  }
  return {};
}

}  // namespace

std::optional<int64_t> overhead_ns(const Profile& profile) {
  std::optional<int64_t> sum;
  for (const Thread& thread : profile.threads) {
    if (thread.overhead_ns) sum = sum.value_or(0) + *thread.overhead_ns;
  }
  return sum;
}

int64_t own_running_ns(const Profile& profile) {
  return sum_over_threads(profile, [&](const Thread& thread) {
    const int64_t overhead = thread.overhead_ns.value_or(0);
    const int64_t in_calls = thread.total_ns - (profile.raw ? overhead : 0);
    return std::max<int64_t>(0, thread.times ? std::min(in_calls, thread.times->running_ns() - overhead) : in_calls);
  });
}

std::string describe_own_time(const Profile& profile, int64_t ns) {
  return format_duration(static_cast<double>(ns)) + (cpu_totals(profile).times ? " on a CPU" : "");
}

double call_cost_ns(const Profile& profile) {
  // Without the threads' times it is not known how much of the overhead was pre-emption, or went on allocations.
  if (hook_ns(profile) > 0 && !cpu_totals(profile).times) return hook_ns(profile);
  const int64_t calls = overall_costs(profile).calls + filtered_calls(profile);
  const int64_t ns = overhead_ns(profile).value_or(0) - sum_over_threads(profile, &Thread::heap_overhead_ns);
  // Beyond this it is not the calls that cost, but what the agent does once, such as loading its unwinder.
  constexpr double kMostTimesCalibrated = 8;
  const double mean_ns = static_cast<double>(ns) / static_cast<double>(std::max<int64_t>(calls, 1));
  return hook_ns(profile) > 0 ? std::min(mean_ns, kMostTimesCalibrated * hook_ns(profile)) : mean_ns;
}

int64_t filtered_calls(const Profile& profile) { return sum_over_threads(profile, &Thread::filtered_calls); }

bool is_mostly_scopes(const Profile& profile) {
  int64_t scopes = 0;
  for (const Function& function : profile.functions)
    scopes += function.kind == FunctionKind::kScope ? function.costs.calls : 0;
  return scopes > overall_costs(profile).calls / 2;
}

std::optional<OverheadAdvice> overhead_advice(const Profile& profile) {
  const int64_t overhead = overhead_ns(profile).value_or(0), own = own_running_ns(profile);
  // Hooks also keep the compiler from optimising, which passes for the program's own time. So the advice starts early.
  if (overhead <= std::max<int64_t>(own / 3, 1'000'000)) return std::nullopt;
  OverheadAdvice advice = find_cure(profile, overhead);
  advice.note = fmt::format("The hooks cost {} ({} against {}), so times are rough.{}{}",
                            overhead > own ? "more than the program did" : "over a third of what the program did",
                            format_duration(static_cast<double>(overhead)), describe_own_time(profile, own),
                            advice.note.empty() ? "" : " ", advice.note);
  return advice;
}

}  // namespace hperf::analysis
