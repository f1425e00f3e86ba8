#include "collector/totals/node_times.h"

#include <algorithm>

namespace hperf::totals {

NodeTimes::NodeTimes(const format::Calibration& calibration, const capture::CapturedThread& thread, double in_agent)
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
  add_sampled_excess(in_agent);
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
// happens before the enter hook reads the clock and after the exit hook does, so each caller pays by its number of
// calls.
void NodeTimes::add_sampled_excess(double in_agent) {
  constexpr double kLargestScale = 4;
  double reckoned = 0, calls = 0;
  for (uint32_t node = 0; node < times_.size() && in_agent > 0; ++node) {
    reckoned += times_[node].overhead;
    if (caller(node) != kNoIndex) calls += double(thread_.nodes[node].calls);
  }
  if (in_agent <= reckoned || calls == 0 || reckoned <= 0) return;
  overhead_scale_ = std::min(in_agent / reckoned, kLargestScale);
  const double each = (overhead_scale_ - 1) * reckoned / calls;
  for (uint32_t node = 0; node < times_.size(); ++node) {
    if (caller(node) == kNoIndex) continue;
    times_[caller(node)].overhead += each * double(thread_.nodes[node].calls);
    times_[caller(node)].hooks += each * double(thread_.nodes[node].calls);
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
