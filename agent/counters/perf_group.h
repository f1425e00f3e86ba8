#pragma once

#include <cstddef>
#include <cstdint>

#include "agent/counters/counter_kind.h"
#include "agent/counters/perf_event.h"

namespace hperf {

inline constexpr size_t kMaxCounters = 8;

// Events of one PMU that the kernel runs together. Each has a slot: its place in the caller's array of values.
// Use: add() each event, start(), settle(), then add_values() any number of times.
class PerfGroup {
 public:
  struct Times {
    uint64_t enabled_ns;
    uint64_t running_ns;
  };

  // `pmu` is the type of one kind of core of a hybrid CPU, or 0. Returns 0 or an errno value.
  int add(size_t slot, const CounterKind& kind, uint32_t pmu);
  // Whether the kernel put the group on the PMU.
  bool start();
  // Chooses how to read, and gives up every descriptor that is not needed for it. Returns 0 or an errno value.
  // `user_reads_granted` is for a group that waits for its kind of core, and so cannot show it itself.
  int settle(bool user_reads_granted);
  void close();
  void forget_after_fork();

  void add_values(uint64_t* values) {
    if (in_user_space_) {
      for (size_t i = 0; i < size_; ++i) values[slots_[i]] += read_user_page(*events_[i].page());
    } else if (size_ != 0) {
      refresh();
      for (size_t i = 0; i < size_; ++i) values[slots_[i]] += reading_.values[i];
    }
  }

  size_t size() const { return size_; }
  size_t last_slot() const { return slots_[size_ - 1]; }
  bool holds(size_t slot) const;
  bool in_user_space() const { return in_user_space_; }
  bool shows_user_reads() const { return allows_user_reads(false); }
  bool lost() const { return lost_; }
  Times times() const;

 private:
  // The layout of a read() with our read_format.
  struct Reading {
    uint64_t size;
    Times times;
    uint64_t values[kMaxCounters];
  };

  void refresh();
  bool allows_user_reads(bool granted) const;

  size_t size_;
  bool in_user_space_;
  bool software_;
  bool lost_;
  uint8_t slots_[kMaxCounters];
  PerfEvent events_[kMaxCounters];
  Reading reading_;
};

}  // namespace hperf
