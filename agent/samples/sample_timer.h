// What raises one thread's samples.
//
// A timer on the thread's CPU clock signals only on the way back to user code, so it never interrupts a system call. It
// fires at most once a scheduler's tick. For a higher rate a perf event samples user time, and the timer is left with
// the kernel's.
#pragma once

#include <csignal>
#include <cstdint>

#include "agent/format/recording.h"

namespace hperf::agent {

// Whether CPU timers wait for the return to user code: CONFIG_POSIX_CPU_TIMERS_TASK_WORK.
bool kernel_has_harmless_timers();
uint64_t scheduler_tick_ns();

class SampleTimer {
 public:
  // For the calling thread, at the header's period. False if the kernel has no timer to give.
  bool start(long tid);
  // From any thread.
  void stop();
  // A forked child has neither the timer nor the event.
  void forget() { *this = {}; }

  // The CPU time that this signal stands for, which may be none.
  uint64_t weigh(const siginfo_t& info);

 private:
  bool start_event();
  void stop_event();

  long tid_;
  int timer_;         // its id plus one
  void* event_page_;  // which keeps the event alive without a descriptor
  uint64_t timer_period_ns_;
  uint64_t kernel_ns_;  // sampled so far
};

}  // namespace hperf::agent
