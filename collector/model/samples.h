// CPU time: the kernel's accounts of each thread, and the samples that tell where it went.
#pragma once

#include <cstdint>
#include <optional>

#include "collector/model/frames.h"

namespace hperf {
inline namespace model {

// The samples of one stack. Its innermost frame has the line that was running.
struct Sample : Stack {
  int64_t count = 0;
  int64_t cpu_ns = 0;
};

// Where both are known, the three parts add up to the thread's life.
struct ThreadTimes {
  int64_t user_ns = 0;
  int64_t kernel_ns = 0;
  std::optional<int64_t> preempted_ns;
  std::optional<int64_t> blocked_ns;

  int64_t running_ns() const { return user_ns + kernel_ns; }
};

// Of a thread that was sampled.
struct SampleTotals {
  int64_t count = 0;          // Those that have a stack.
  int64_t cut = 0;            // Of these, the ones whose stack could not be finished.
  int64_t cpu_ns = 0;         // That they stand for.
  int64_t profiler_ns = 0;    // CPU time in the agent.
  int64_t unrecorded_ns = 0;  // CPU time while recording was paused or switched off.
};

struct Sampling {
  int64_t period_ns = 0;  // As it was asked for.
  int64_t tick_ns = 0;    // The scheduler's.
  bool uses_perf_events = false;
};

}  // namespace model
}  // namespace hperf
