// The CPU time of a whole profile.
#pragma once

#include <optional>

#include "collector/model/profile.h"

namespace hperf {
inline namespace model {

// Time while recording was paused is left out.
struct CpuTotals {
  std::optional<ThreadTimes> times;     // If every thread has them. Each optional part likewise.
  std::optional<SampleTotals> samples;  // If any thread was sampled.

  // What shares of CPU time are of: all but the profiler's.
  int64_t own_ns() const;
};

CpuTotals cpu_totals(const Profile& profile);

// Of the time that a thread could have run, the share in which it had a CPU. 1 if that is not known.
double share_on_cpu(const std::optional<ThreadTimes>& times);

bool is_sampled(const Profile& profile);
bool has_waits(const Profile& profile);
// The CPU time that one sample stands for; 0 without sampling.
double sample_period_ns(const Profile& profile);

// Of a share of so many samples: the half-width of its 95% confidence interval.
double sampling_error(double share, int64_t samples);

}  // namespace model
}  // namespace hperf
