#include "collector/totals/node_times.h"

#include <algorithm>

namespace hperf::totals {

NodeTimes::NodeTimes(const format::Calibration& calibration, const capture::CapturedThread& thread)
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
  const auto is_sampled = [](const capture::CapturedNode& node) {
    return capture::has_flag(node, format::kPartlyTimed);
  };
  if (std::any_of(thread.nodes.begin(), thread.nodes.end(), is_sampled)) {
    add_estimates(capture::overhead_ticks(calibration.inside));
  }
}

const format::NodeExtra& NodeTimes::extra(uint32_t node) const {
  static constexpr format::NodeExtra kNothing{};
  const uint32_t index = thread_.nodes[node].extra;
  return index == kNoIndex ? kNothing : thread_.extras[index];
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
      times_[owner(node)].overhead += record.agent_time + timed * capture::overhead_ticks(calibration.inside);
    }
    if (caller(node) != kNoIndex) {
      times_[caller(node)].overhead += timed * capture::overhead_ticks(calibration.outside) +
                                       (double(record.calls) - timed) * capture::overhead_ticks(calibration.untimed);
    }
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
