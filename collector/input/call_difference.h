#pragma once

#include <vector>

#include "collector/input/thread_pairing.h"

namespace hperf::input {

// Subtracts rows, counters and latencies, in place.
class CallDifference {
 public:
  CallDifference(ThreadProfile& later, bool raw);

  void subtract(const ThreadProfile& earlier, const Pairs& functions, const Pairs& rows);
  // Returns whether any call or time is left.
  bool finish();

 private:
  void finish_rows();
  void finish_extremes();

  ThreadProfile& later_;
  const bool raw_;
  // For each row, of the earlier readings together.
  std::vector<int64_t> earlier_self_ns_;
  // For each function.
  std::vector<bool> was_open_;
  std::vector<Extremes> earlier_extremes_;
};

}  // namespace hperf::input
