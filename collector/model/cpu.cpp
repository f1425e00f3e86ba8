#include "collector/model/cpu.h"

#include <algorithm>
#include <cmath>

namespace hperf {
inline namespace model {
namespace {

void add_if_known(std::optional<int64_t>& sum, std::optional<int64_t> part) {
  sum = sum && part ? std::optional(*sum + *part) : std::nullopt;
}

}  // namespace

int64_t CpuTotals::own_ns() const {
  const SampleTotals sampled = samples.value_or(SampleTotals());
  return std::max(sampled.cpu_ns, (times ? times->running_ns() : 0) - sampled.profiler_ns);
}

CpuTotals cpu_totals(const Profile& profile) {
  CpuTotals totals{ThreadTimes{0, 0, 0, 0}};
  for (const Thread& thread : profile.threads) {
    if (thread.samples) totals.samples = combine(totals.samples.value_or(SampleTotals()), *thread.samples, std::plus());
    if (!thread.times) totals.times.reset();
    if (!totals.times || !thread.times) continue;
    const ThreadTimes& times = *thread.times;
    const auto unrecorded = static_cast<double>(thread.samples ? thread.samples->unrecorded_ns : 0);
    const double recorded =
        std::max(0.0, 1 - unrecorded / static_cast<double>(std::max<int64_t>(times.running_ns(), 1)));
    totals.times->user_ns += std::llround(static_cast<double>(times.user_ns) * recorded);
    totals.times->kernel_ns += std::llround(static_cast<double>(times.kernel_ns) * recorded);
    add_if_known(totals.times->preempted_ns, times.preempted_ns);
    add_if_known(totals.times->blocked_ns, times.blocked_ns);
  }
  return totals;
}

double share_on_cpu(const std::optional<ThreadTimes>& times) {
  if (!times || times->running_ns() == 0) return 1;
  const auto running_ns = static_cast<double>(times->running_ns());
  return running_ns / (running_ns + static_cast<double>(times->preempted_ns.value_or(0)));
}

bool is_sampled(const Profile& profile) {
  return std::ranges::any_of(profile.threads, [](const Thread& thread) { return thread.samples.has_value(); });
}

bool has_waits(const Profile& profile) { return std::ranges::any_of(profile.processes, &Process::records_waits); }

double sample_period_ns(const Profile& profile) {
  const std::optional<SampleTotals> samples = cpu_totals(profile).samples;
  if (!samples) return 0;
  if (samples->count > 0 && samples->cpu_ns > 0)
    return static_cast<double>(samples->cpu_ns) / static_cast<double>(samples->count);
  int64_t longest_ns = 1;
  for (const Process& process : profile.processes) {
    if (process.sampling) longest_ns = std::max({longest_ns, process.sampling->period_ns, process.sampling->tick_ns});
  }
  return static_cast<double>(longest_ns);
}

// Agresti and Coull's interval, which stays honest near 0 and 1.
double sampling_error(double share, int64_t samples) {
  const double count = static_cast<double>(samples) + 4;
  const double middle = (share * static_cast<double>(samples) + 2) / count;
  return 2 * std::sqrt(middle * (1 - middle) / count);
}

}  // namespace model
}  // namespace hperf
