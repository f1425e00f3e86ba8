#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "agent/counters/core_pmus.h"
#include "agent/counters/counter_kind.h"
#include "agent/counters/perf_group.h"
#include "agent/counters/switch_watch.h"

namespace hperf {

// Up to kMaxCounters counters of the calling thread. Start from zeroed memory or `CounterGroup group{}`.
// Nothing here allocates, takes a lock, changes errno or is a cancellation point.
//
// Faults and switches come from getrusage, which needs no permission and no descriptor. Hardware counters are read in
// user space where the kernel allows it, and then keep no descriptor either.
class CounterGroup {
 public:
  // `pmus` are this machine's unless given.
  void open(std::span<const CounterKind* const> kinds, const CorePmus* pmus = nullptr);
  // Ask for error() and multiplexed() first: a closed group has no counters.
  void close();
  // For a forked child, in place of close(). It may be called on the groups of the parent's other threads too.
  void forget_after_fork();

  // Stores one running value for each kind. Values never fall; that of a counter with an error stands still.
  void read(uint64_t* values) {
    for (size_t i = 0; i < size_; ++i) values[i] = 0;
    for (size_t i = 0; i < core_kinds_; ++i) hardware_[i].add_values(values);
    if (has_software_) read_software(values);
  }

  // 0 if counter `i` counts, else a value for explain_counter_error(). A counter can be lost after open().
  int error(size_t i) const;
  // Whether the hardware counters had to share the PMU, and so missed some of the thread's work.
  bool multiplexed() const;
  // Whether the hardware counters are read without a system call.
  bool in_user_space() const { return hardware_[0].in_user_space(); }

 private:
  void open_hardware(const CorePmus& pmus);
  void fit_hardware(const CorePmus& pmus);
  bool try_hardware(const CorePmus& pmus);
  void settle(PerfGroup& group, bool user_reads_granted = false);
  void read_software(uint64_t* values);
  void read_usage();
  PerfGroup::Times hardware_times() const;

  size_t size_;
  size_t core_kinds_;
  bool has_software_;
  bool has_usage_;
  uint32_t switch_word_;
  PerfGroup hardware_[kMaxCoreKinds];  // A hybrid CPU has a PMU for each kind of core.
  PerfGroup software_;
  SwitchWatch switches_;  // Spares getrusage when only context switches need it.
  const CounterKind* kinds_[kMaxCounters];
  uint64_t usage_[kMaxCounters];
  int errors_[kMaxCounters];
};

}  // namespace hperf
