// The time of each of a thread's nodes, in ticks: what was measured, plus open calls, plus estimates for untimed ones.
#pragma once

#include <vector>

#include "collector/capture/capture.h"

namespace hperf::totals {

struct NodeTime {
  double total = 0;     // never less than `children` and `spilled` together
  double children = 0;  // the sum of their totals
  double overhead = 0;  // within self time
  double hooks = 0;     // the part of that which was not measured, but calibrated
};

// What the samples and the kernel say of a thread.
struct SampledCost {
  double in_agent = 0;  // the least CPU time that the agent took, or 0
  double share_on_cpu = 1;
};

// These index CapturedThread::nodes. An excluded node has no time, and its owner is its nearest ancestor that has.
class NodeTimes {
 public:
  NodeTimes(const format::Calibration& calibration, const capture::CapturedThread& thread, const SampledCost& sampled);

  const NodeTime& operator[](uint32_t node) const { return times_[node]; }
  uint32_t owner(uint32_t node) const { return node == kNoIndex ? kNoIndex : owners_[node]; }
  uint32_t caller(uint32_t node) const { return owner(thread_.nodes[node].parent); }
  // Where its calls spend their time: in itself or, if they are folded, in an ancestor.
  uint32_t goes_on_in(uint32_t node) const;
  const format::NodeExtra& extra(uint32_t node) const;
  // By how much the whole overhead is larger than the agent reckoned.
  double overhead_scale() const { return overhead_scale_; }
  uint64_t timed_calls(uint32_t node) const;
  double spilled(uint32_t node) const;
  double self(uint32_t node) const;

 private:
  void add_overheads(const format::Calibration& calibration);
  void add_sampled_excess(const format::Calibration& calibration, const SampledCost& sampled);
  void add_estimates(double inside);

  const capture::CapturedThread& thread_;
  std::vector<uint32_t> owners_;
  LargeVector<NodeTime> times_;
  double overhead_scale_ = 1;
};

}  // namespace hperf::totals
