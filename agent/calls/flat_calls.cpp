#include "agent/calls/flat_calls.h"

#include <algorithm>
#include <utility>

namespace hperf::agent {
namespace {

// That of the nearest node that is not excluded, or none.
format::Ref function_shown_for(const format::Node* node) {
  while ((node->flags & format::kExcluded) != 0 && node->parent != 0) node = record_at<format::Node>(node->parent);
  return (node->flags & format::kExcluded) != 0 ? 0 : node->function;
}

}  // namespace

void make_flat(ThreadCalls& calls, ShadowFrame& frame) {
  format::Node* caller = (&frame)[-1].node;
  format::Node* node = calls.tree.flat_node(function_shown_for(caller), *frame.function);
  const bool has_room = node != nullptr && calls.tree.extra_of(*caller) != nullptr;
  if (!has_room) atomic_add(header().lost_calls, 1);
  if (!has_room || (node->flags & format::kExcluded) != 0) {
    frame.flags |= kIgnoredFrame;
    frame.node = caller;
    return;
  }
  frame.flags |= kFlatFrame | kOwnStartFrame;
  frame.node = node;
  // A flat total must know whether the function is open further out.
  count_open_frames(calls.stack, frame);
}

void start_flat_call(ThreadCalls& calls, ShadowFrame& frame, format::Ticks now) {
  format::Node& caller = *(&frame)[-1].node;
  frame.started = now;
  if (!has_outer_call(frame)) frame.node->start = now;
  if ((caller.flags & format::kFlat) == 0) calls.tree.extra_of(caller)->spill_start = now;
}

void end_flat_call(ThreadCalls& calls, ShadowFrame& frame, format::Ticks duration) {
  format::Node& node = *frame.node;
  format::Node& caller = *(&frame)[-1].node;
  format::NodeExtra& extra = *calls.tree.extra_of(node);
  const format::Calibration& costs = header().calibration;
  extra.flat_self += duration - std::min(duration, frame.in_callees);
  extra.flat_self_overhead += costs.inside + std::exchange(node.agent_time, 0);
  if (!has_outer_call(frame)) {
    node.start = 0;
    node.total += duration;
    extra.flat_total_overhead += frame.overhead + costs.inside;
  }
  format::NodeExtra& callers = *calls.tree.extra_of(caller);
  if ((caller.flags & format::kFlat) != 0) {
    callers.flat_self_overhead += costs.outside;
  } else {
    callers.spill_start = 0;
    callers.spilled += duration;
    callers.spilled_overhead += frame.overhead + costs.inside;
    caller.agent_time += costs.outside;
  }
}

}  // namespace hperf::agent
