#include "agent/calls/recursion.h"

#include <algorithm>
#include <utility>

#include "agent/calls/exit_policy.h"

namespace hperf::agent {
namespace {

using format::Node;
using format::Ticks;

// The frames that hold the nodes of the present path, from `frame` outwards, as far as `target`. Returns the frame that
// holds that.
template <class Visit>
ShadowFrame* visit_cycle(ShadowFrame* frame, const Node& target, Visit visit) {
  for (;; --frame) {
    if (frame->has(kFoldedFrame)) frame -= frame->levels_to_target;
    if (frame->node == &target) return frame;
    visit(*frame);
  }
}

bool is_timed(const ShadowFrame& frame) { return (frame.node->flags & format::kExcluded) == 0; }

void suspend(ThreadCalls& calls, ShadowFrame& frame, Ticks now) {
  Node& node = *frame.node;
  if (!is_timed(frame)) {
    node.start = 0;
    return;
  }
  if (is_going_untimed(frame)) time_from_now_on(calls, frame, now);
  if (!frame.has(kOwnStartFrame)) frame.started = node.start;
  frame.flags |= kOwnStartFrame;
  if (!frame.function->is_recursive) calls.tree.mark_recursive(*frame.function);

  const Ticks stint = std::max(now, node.start) - node.start;
  node.start = 0;
  compiler_barrier();
  node.total += stint;
  if (format::NodeExtra* extra = calls.tree.extra_of(node); extra != nullptr && has_outer_call(frame)) {
    extra->total_change -= static_cast<int64_t>(stint);
  } else if (extra != nullptr) {
    extra->suspended_since = now;
  }
}

void resume(ThreadCalls& calls, ShadowFrame& frame, Ticks now, format::Overhead overhead) {
  Node& node = *frame.node;
  node.start = is_timed(frame) ? now : format::kOpenUntimed;
  if (!is_timed(frame)) return;
  frame.folded_overhead += overhead;
  format::NodeExtra* extra = calls.tree.extra_of(node);
  if (extra == nullptr || has_outer_call(frame)) return;
  const Ticks since = std::exchange(extra->suspended_since, 0);
  compiler_barrier();
  extra->total_change += static_cast<int64_t>(std::max(now, since) - since);
  extra->total_overhead_change += static_cast<int64_t>(overhead);
}

}  // namespace

void start_folded_call(ThreadCalls& calls, ShadowFrame& frame, Node& leaf, Ticks now) {
  Node& target = *record_at<Node>(record_at<format::NodeExtra>(leaf.extra)->folded_into);
  count_open_frames(calls.stack, (&frame)[-1]);
  const ShadowFrame* holder = visit_cycle(&frame - 1, target, [&](ShadowFrame& open) { suspend(calls, open, now); });
  frame.node = &target;
  frame.prediction = &target.first_child;
  frame.leaf = &leaf;
  frame.levels_to_target = &frame - holder;
  frame.started = now;
  frame.flags |= kFoldedFrame | kOwnStartFrame;
  calls.stack.add_folded_depth(static_cast<int32_t>(leaf.depth - target.depth));
}

void end_folded_call(ThreadCalls& calls, ShadowFrame& frame, Ticks now, format::Overhead overhead) {
  calls.stack.add_folded_depth(-static_cast<int32_t>(frame.leaf->depth - frame.node->depth));
  visit_cycle(&frame - 1, *frame.node, [&](ShadowFrame& open) { resume(calls, open, now, overhead); });
}

}  // namespace hperf::agent
