#include "collector/analysis/overhead.h"

#include <fmt/format.h>

#include <algorithm>

#include "collector/support/units.h"

namespace hperf::analysis {
namespace {

// Hooks without counters cost a fraction of this.
constexpr double kCostlyHookNs = 200;

const char* cure(const Profile& profile, int64_t overhead) {
  const auto is_read = [](const Counter& counter) { return counter.available && counter.name != "cpu-time"; };
  if (hook_ns(profile) > kCostlyHookNs && std::any_of(profile.counters.begin(), profile.counters.end(), is_read))
    return "Reading counters makes each hook slow; measure times without HPERF_COUNTERS.";
  if (call_overhead_ns(profile) < overhead / 2)
    return "Most of that went on allocations; HPERF_HEAP=off leaves them out.";
  if (filtered_calls(profile) > overall_costs(profile).calls)
    return "Filtered calls still run their hooks. Record without filters, and ask `hperf suggest` for flags that drop "
           "them.";
  if (is_mostly_scopes(profile)) return "Most calls are scopes; put them around larger pieces of work.";
  return "Cut them with -finstrument-functions-exclude-file-list=/usr/include (gcc) or "
         "-finstrument-functions-after-inlining (clang), or ask `hperf suggest`.";
}

}  // namespace

std::optional<int64_t> overhead_ns(const Profile& profile) {
  std::optional<int64_t> sum;
  for (const Thread& thread : profile.threads) {
    if (thread.overhead_ns) sum = sum.value_or(0) + *thread.overhead_ns;
  }
  return sum;
}

int64_t call_overhead_ns(const Profile& profile) {
  // Time beyond the calibrated hooks may also be that of new call paths, so a few allocations cannot claim it all.
  constexpr double kMostNsAnAllocation = 10'000;
  const Costs costs = overall_costs(profile);
  const auto overhead = static_cast<double>(overhead_ns(profile).value_or(0));
  const double in_hooks =
      std::min(overhead, static_cast<double>(costs.calls + filtered_calls(profile)) * hook_ns(profile));
  return static_cast<int64_t>(std::max(in_hooks, overhead - static_cast<double>(costs.allocs) * kMostNsAnAllocation));
}

int64_t filtered_calls(const Profile& profile) {
  int64_t calls = 0;
  for (const Thread& thread : profile.threads) calls += thread.filtered_calls;
  return calls;
}

bool is_mostly_scopes(const Profile& profile) {
  int64_t scopes = 0;
  for (const Function& function : profile.functions)
    scopes += function.kind == FunctionKind::kScope ? function.costs.calls : 0;
  return scopes > overall_costs(profile).calls / 2;
}

std::optional<std::string> overhead_advice(const Profile& profile) {
  const int64_t overhead = overhead_ns(profile).value_or(0);
  const int64_t own = overall_costs(profile).self_ns - (profile.raw ? overhead : 0);
  // Hooks also keep the compiler from optimising, which passes for the program's own time. So the advice starts early.
  if (overhead <= std::max<int64_t>(own / 3, 1'000'000)) return std::nullopt;
  return fmt::format("The hooks cost {} ({} against {}), so times are rough. {}",
                     overhead > own ? "more than the program did" : "over a third of what the program did",
                     format_duration(static_cast<double>(overhead)),
                     format_duration(static_cast<double>(std::max<int64_t>(own, 0))), cure(profile, overhead));
}

}  // namespace hperf::analysis
