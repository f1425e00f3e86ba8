#pragma once

#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "collector/input/thread_pairing.h"

namespace hperf::input {

// Subtracts a thread's accounts, samples and waits, in place.
class TimeDifference {
 public:
  explicit TimeDifference(ThreadProfile& later);

  void subtract(const ThreadProfile& earlier, const Pairs& functions, const Pairs& rows);
  // Returns whether any sample or wait is left.
  bool finish();

 private:
  void subtract_accounts(const Thread& earlier);
  void subtract_wait(Index row, const Wait& earlier, const Pairs& frames);
  Index where_wait_ended(const ThreadProfile& earlier, const Wait& open, const Pairs& functions) const;
  void finish_samples();
  void finish_waits();

  ThreadProfile& later_;
  FramePairing frames_;
  PairIndex samples_;  // By node and frame.
  std::map<std::tuple<Index, Index, WaitKind, std::string>, Index> waits_;
  std::vector<int64_t> earlier_counts_;  // For each sample.
  std::vector<int64_t> earlier_max_ns_;  // For each wait, or kNotMeasured.
  std::vector<bool> was_open_;           // For each wait.
};

}  // namespace hperf::input
