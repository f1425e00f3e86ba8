#pragma once

#include <pthread.h>

#include <array>
#include <cstdint>

#include "agent/counters/counter_group.h"
#include "agent/format/recording.h"

namespace hperf {

// The counters come in the order in which they should get a place on a small PMU.
enum Quantity { kCycles, kInstructions, kBranches, kBranchMisses, kCacheReferences, kCacheMisses, kTicks, kQuantities };

struct Sample {
  std::array<uint64_t, kQuantities> values;
  bool interrupted;
};

// Measures intervals of one thread. All zero is the state of a meter that is not open.
class Meter {
 public:
  void open();
  void close();
  bool belongs_to_this_thread() const { return owner_ == pthread_self(); }

  void start();
  Sample stop();

  bool has(Quantity quantity) const { return quantity == kTicks || counters_.error(quantity) == 0; }
  bool multiplexed() const { return counters_.multiplexed(); }
  // Cycles where they can be counted, else the clock.
  Quantity best_quantity() const { return has(kCycles) ? kCycles : kTicks; }
  const char* unit() const;
  double ns_per_tick() const;

 private:
  uint64_t read_clock() const;

  pthread_t owner_;
  bool has_cycle_clock_;
  format::Anchor opened_;
  uint64_t switches_at_start_;
  std::array<uint64_t, kQuantities> start_;
  CounterGroup counters_;
  CounterGroup switches_;  // Apart, so that reading it falls outside the interval.
};

}  // namespace hperf
