// Reads the kernel's accounts of the calling thread into its format::ThreadCpu. Two readings also tell how long the
// thread was off the CPU between them, and whether by its own choice.
#pragma once

#include "agent/calls/event_log.h"

namespace hperf::agent {

class CpuAccounts {
 public:
  // The time since the reading before, less the waits that were noted meanwhile.
  struct Stretch {
    format::Ticks start;
    format::Ticks end;
    format::Ticks off_cpu;
    bool has_blocked;
    bool may_have_blocked;  // a noted wait need not have slept, and then it hides another's context switch
    bool was_preempted;
  };

  // A new thread's accounts start at 0.
  void start(format::Thread& thread, EventLog& events, bool is_new_thread);
  Stretch read();
  // For a wait that is too short to be worth a reading.
  void note_wait(format::Ticks length) {
    noted_ticks_ += length;
    ++noted_waits_;
  }
  // Puts on the timeline what is left after the wait that ended the stretch, if one did.
  void add_event(const Stretch& stretch, format::Ticks waited);
  // As far as the last few stretches tell.
  format::Ticks preempted_since(format::Ticks moment) const;
  // With the time for which the thread was pre-empted, which is slower to read.
  void read_in_full();

 private:
  struct Reading {
    format::Ticks at;
    uint64_t wall_ns;
    uint64_t cpu_ns;
    uint64_t voluntary_switches;
    uint64_t forced_switches;
  };

  Reading take_reading();

  format::Thread* thread_;
  EventLog* events_;
  Reading first_;
  Reading last_;
  format::Ticks noted_ticks_;
  uint64_t noted_waits_;
  Stretch preempted_[8];
  size_t preempted_count_;
};

}  // namespace hperf::agent
