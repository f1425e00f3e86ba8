// What a thread has used besides wall time: its counters, and the time that it spent off the CPU.
#pragma once

#include "agent/base/memory.h"
#include "agent/counters/counter_group.h"
#include "agent/counters/switch_watch.h"
#include "agent/format/recording.h"

namespace hperf::agent {

class ThreadCounters {
 public:
  // On the thread itself. Returns whether the hooks can watch for context switches on their fast path.
  bool start(format::Thread& thread);
  void stop();
  void forget_after_fork();

  // The counters are read as the agent is entered and as it is left, so its own work is in no function's count.
  // `take_counts` gives their growth since the last `resume_counts`.
  void take_counts(uint64_t* growth);
  void resume_counts() {
    if (!system_calls_forbidden()) counters_.read(counts_);
  }

  // Waiting is wall time less CPU time. The kernel's CPU clock is slow, so it is read only after a context switch, and
  // about once a millisecond for the time that a hypervisor takes.
  bool may_have_waited(format::Ticks now);
  format::Ticks take_waiting();

 private:
  void publish_health();

  format::Thread* thread_;
  CounterGroup counters_;
  uint64_t counts_[format::kMaxCounters];
  bool running_;
  SwitchWatch switches_;
  uint64_t synced_wall_ns_;
  format::Ticks last_look_;
};

}  // namespace hperf::agent
