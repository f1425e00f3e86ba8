#include "collector/totals/node_times.h"

#include <algorithm>

namespace hperf::totals {

NodeTimes::NodeTimes(const format::Calibration& calibration, const capture::CapturedThread& thread,
                     const SampledCost& sampled)
    : thread_(thread), owners_(thread.nodes.size()), times_(thread.nodes.size()) {
  const uint32_t count = times_.size();
  for (uint32_t node = 0; node < count; ++node) {
    owners_[node] = capture::has_flag(thread.nodes[node], format::kExcluded) ? caller(node) : node;
    if (owners_[node] == node) times_[node].total = double(thread.nodes[node].total);
  }
  for (const capture::OpenCall& call : thread.open) {
    if (owners_[call.node] == call.node) times_[call.node].total += thread.elapsed(call);
  }
  for (uint32_t node = count; node-- > 0;) {
    if (owners_[node] != node || capture::has_flag(thread.nodes[node], format::kFlat)) continue;
    NodeTime& time = times_[node];
    time.total = std::max(time.total, time.children + spilled(node));
    if (caller(node) != kNoIndex) times_[caller(node)].children += time.total;
  }
  add_overheads(calibration);
  if (sampled.in_agent > 0) add_sampled_excess(calibration, sampled);
  const auto is_sampled = [](const capture::CapturedNode& node) {
    return capture::has_flag(node, format::kPartlyTimed);
  };
  if (std::any_of(thread.nodes.begin(), thread.nodes.end(), is_sampled)) {
    add_estimates(capture::overhead_ticks(calibration.inside));
  }
}

const format::NodeExtra& NodeTimes::extra(uint32_t node) const {
  static constexpr format::NodeExtra kNothing{.flat_caller = kNoIndex, .folded_into = kNoIndex};
  const uint32_t index = thread_.nodes[node].extra;
  return index == kNoIndex ? kNothing : thread_.extras[index];
}

uint32_t NodeTimes::goes_on_in(uint32_t node) const {
  const uint32_t target = extra(node).folded_into;
  return target < node && owner(target) != kNoIndex ? target : node;
}

uint64_t NodeTimes::timed_calls(uint32_t node) const {
  const capture::CapturedNode& record = thread_.nodes[node];
  if (capture::has_flag(record, format::kExcluded)) return 0;
  return capture::has_flag(record, format::kPartlyTimed) ? capture::excess(record.calls, extra(node).untimed_calls)
                                                         : record.calls;
}

double NodeTimes::spilled(uint32_t node) const {
  const format::NodeExtra& more = extra(node);
  return double(more.spilled) + double(more.spill_start != 0 ? capture::excess(thread_.end, more.spill_start) : 0);
}

double NodeTimes::self(uint32_t node) const {
  if (capture::has_flag(thread_.nodes[node], format::kFlat)) return double(extra(node).flat_self);
  return std::max(0.0, times_[node].total - times_[node].children - spilled(node));
}

void NodeTimes::add_overheads(const format::Calibration& calibration) {
  for (uint32_t node = 0; node < times_.size(); ++node) {
    const capture::CapturedNode& record = thread_.nodes[node];
    if (capture::has_flag(record, format::kFlat)) {
      times_[node].overhead = capture::overhead_ticks(extra(node).flat_self_overhead);
      continue;
    }
    const auto timed = double(timed_calls(node));
    if (owner(node) != kNoIndex) {
      times_[owner(node)].overhead += record.agent_time;
      times_[owner(goes_on_in(node))].hooks += timed * capture::overhead_ticks(calibration.inside);
    }
    if (caller(node) != kNoIndex) {
      times_[caller(node)].hooks += timed * capture::overhead_ticks(calibration.outside) +
                                    (double(record.calls) - timed) * capture::overhead_ticks(calibration.untimed);
    }
  }
  for (NodeTime& time : times_) time.overhead += time.hooks;
}

// In a real program the hooks miss the cache and their guesses, as they never do while they are calibrated. That
// happens before the enter hook reads the clock and after the exit hook does, so each node pays by the number of times
// that it enters the agent. What one has no time left for, the others must have paid.
void NodeTimes::add_sampled_excess(const format::Calibration& calibration, const SampledCost& sampled) {
  constexpr double kMostExtraCosts = 3;
  constexpr int kHalvings = 10;
  std::vector<double> entries(times_.size());
  for (uint32_t node = 0; node < times_.size(); ++node) {
    if (caller(node) != kNoIndex) entries[caller(node)] += double(thread_.nodes[node].calls);
  }
  for (const capture::CapturedSite& site : thread_.sites) {
    if (owner(site.stack.node) != kNoIndex) entries[owner(site.stack.node)] += double(site.costs.allocs);
  }
  double reckoned = 0, excess = sampled.in_agent;
  for (const NodeTime& time : times_) {
    reckoned += time.overhead;
    excess -= time.hooks + (time.overhead - time.hooks) * sampled.share_on_cpu;
  }
  if (excess <= 0 || reckoned <= 0) return;
  const auto paid_by = [&](uint32_t node, double each) {
    return std::min(each * entries[node], std::max(0.0, self(node) - times_[node].overhead));
  };
  double each = 0, step = kMostExtraCosts * capture::overhead_ticks(calibration.inside + calibration.outside);
  for (int halving = 0; halving < kHalvings; ++halving) {
    step /= 2;
    double paid = 0;
    for (uint32_t node = 0; node < times_.size(); ++node) paid += paid_by(node, each + step);
    if (paid <= excess) each += step;
  }
  for (uint32_t node = 0; node < times_.size(); ++node) {
    const double paid = paid_by(node, each);
    times_[node].overhead += paid;
    times_[node].hooks += paid;
    overhead_scale_ += paid / reckoned;
  }
}

// So far a total holds only what was measured. Estimates share out what room that leaves in the caller, and so never
// change a measured total.
void NodeTimes::add_estimates(double inside) {
  const uint32_t count = times_.size();
  std::vector<double> wanted(count), wanted_by_children(count);
  for (uint32_t node = 0; node < count; ++node) {
    const capture::CapturedNode& record = thread_.nodes[node];
    const format::NodeExtra& more = extra(node);
    if (!capture::has_flag(record, format::kPartlyTimed) || owner(node) != node || more.timed_samples == 0) continue;
    const double each = std::max(0.0, double(more.sample_ticks) / double(more.timed_samples) - inside);
    const double estimate = double(record.total) + each * double(record.calls - timed_calls(node));
    wanted[node] = std::max(0.0, estimate - times_[node].total);
    if (caller(node) != kNoIndex) wanted_by_children[caller(node)] += wanted[node];
  }
  std::vector<double> share(count);
  for (uint32_t node = 0; node < count; ++node) {
    if (owner(node) != node) continue;
    NodeTime& time = times_[node];
    time.total += wanted[node] * (caller(node) != kNoIndex ? share[caller(node)] : 1);
    const double granted = std::min(self(node), wanted_by_children[node]);
    share[node] = granted > 0 ? granted / wanted_by_children[node] : 0;
    time.children += granted;
  }
}

}  // namespace hperf::totals
