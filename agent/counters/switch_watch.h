#pragma once

#include <cstdint>

#include "agent/counters/perf_event.h"

namespace hperf {

// Tells without a system call whether the calling thread has been off its CPU. It holds one page and no descriptor.
class SwitchWatch {
 public:
  bool open();
  void close() { event_.close(); }
  void forget_after_fork() { event_.forget_after_fork(); }

  // A word that changes whenever the thread was switched out, or null when the watch is not open.
  const volatile uint32_t* word() const { return event_.page() ? &event_.page()->lock : nullptr; }

 private:
  PerfEvent event_;
};

}  // namespace hperf
