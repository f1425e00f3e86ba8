// Where a thread's time went: running, pre-empted or blocked. The samples themselves are counted in stacks.h.
#pragma once

#include <cstdint>

#include "agent/format/units.h"

namespace hperf::format {

// Readings of the kernel's accounts of a thread.
struct ThreadTimes {
  uint64_t user_ns;
  uint64_t kernel_ns;
  uint64_t preempted_ns;  // runnable, but without a CPU; kNoReading if that is unknown
};
inline constexpr uint64_t kNoReading = UINT64_MAX;

struct ThreadCpu {
  ThreadTimes at_start;
  // As of the thread's end or, while it runs, its last sample. A sample does not read `preempted_ns`.
  ThreadTimes latest;
  Ticks latest_at;  // 0 if the accounts were never read
  Ticks life;       // of a sum: that of all its threads

  uint64_t agent_samples;  // that came while the agent's code ran, and have no stack
  uint64_t agent_sampled_ns;
  Ticks in_sampler;        // taking samples, which no sample can see
  Ticks in_heap_hooks;     // within instrumented calls, whose overhead holds it
  uint64_t unrecorded_ns;  // sampled while recording was off, or with no room for the stack
  Ref moments;             // MomentPages
  uint32_t is_sampled;
};

// When a sample was taken. A thread keeps kMaxMomentPages of them, and from then on a random choice of all.
struct Moment {
  Ticks time;  // 0 for none
  Ref stack;   // StackFrame
};

inline constexpr uint32_t kMomentsPerPage = 31;
inline constexpr uint32_t kMaxMomentPages = 256;

struct MomentPage {
  Ref previous;
  Moment moments[kMomentsPerPage];
};

enum class SampleSource : uint32_t { kNone, kCpuTimer, kPerfEvents };

static_assert(sizeof(MomentPage) <= 8 * kUnit);

}  // namespace hperf::format
