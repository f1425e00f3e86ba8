// The time of each of a thread's nodes, in ticks: what was measured, plus open calls, plus estimates for untimed ones.
#pragma once

#include <vector>

#include "collector/capture/capture.h"

namespace hperf::totals {

struct NodeTime {
  double total = 0;     // never less than `children` and `spilled` together
  double children = 0;  // the sum of their totals
  double overhead = 0;  // within self time
};

// These index CapturedThread::nodes. An excluded node has no time, and its owner is its nearest ancestor that has.
class NodeTimes {
 public:
  NodeTimes(const format::Calibration& calibration, const capture::CapturedThread& thread);

  const NodeTime& operator[](uint32_t node) const { return times_[node]; }
  uint32_t owner(uint32_t node) const { return node == kNoIndex ? kNoIndex : owners_[node]; }
  uint32_t caller(uint32_t node) const { return owner(thread_.nodes[node].parent); }
  const format::NodeExtra& extra(uint32_t node) const;
  uint64_t timed_calls(uint32_t node) const;
  double spilled(uint32_t node) const;
  double self(uint32_t node) const;

 private:
  void add_overheads(const format::Calibration& calibration);
  void add_estimates(double inside);

  const capture::CapturedThread& thread_;
  std::vector<uint32_t> owners_;
  LargeVector<NodeTime> times_;
};

}  // namespace hperf::totals
