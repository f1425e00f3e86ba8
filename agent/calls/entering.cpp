#include "agent/calls/entering.h"

#include <algorithm>

#include "agent/calls/fast_path.h"
#include "agent/calls/flat_calls.h"
#include "agent/calls/leaving.h"
#include "agent/calls/pending_calls.h"
#include "agent/calls/recursion.h"
#include "agent/recording/recording_clock.h"

namespace hperf::agent {
namespace {

// Closes the frames that this call shows to be dead. Returns whether it was inlined into the frame then on top.
bool settle_top(ThreadCalls& calls, const HookCall& call, const CallerFrame& caller, format::Ticks now) {
  const auto in_callers_frame = [&](const ShadowFrame& frame) {
    return &frame != calls.stack.bottom() && frame.call_site == call.call_site && frame.base() > call.sp &&
           frame.base() <= caller.base;
  };
  while (calls.top_is_dead_at(caller.base) && !in_callers_frame(*tls.top)) drop_top(calls, now);
  if (!calls.machine.side_stack().contains(call.sp)) calls.machine.set_side_stack({});

  // Frames with this base and return address are the functions that inlined this one, unless they are left over from an
  // earlier pass through the same call instruction.
  const ShadowFrame* frame = tls.top;
  bool holds_function = false;
  for (; in_callers_frame(*frame) && frame->hook_site() != call.site; --frame)
    holds_function |= is_call_of(*frame, call.function);
  if (in_callers_frame(*frame)) {
    drop_down_to(calls, frame - 1, now);
  } else if (caller.is_function_itself && !holds_function) {
    drop_down_to(calls, frame, now);
  }
  return in_callers_frame(*tls.top);
}

// Lets the path's next calls be found by their key.
void give_key(ShadowFrame& frame, uint64_t key, const HookCall& call, uint32_t frame_size) {
  format::Node& node = frame.counting_node();
  const uint64_t wanted = frame.has(kFoldedFrame) ? folded_node_key(key, call.site) : node_key(key, call.site);
  // A realigned frame is a little larger on some calls. The least size never turns a live caller away.
  node.frame_size = node.key == wanted ? std::min(node.frame_size, frame_size) : frame_size;
  node.key = wanted;
  if (frame.has(kFoldedFrame)) return;
  ShadowFrame& caller = (&frame)[-1];
  frame.key = key;
  *caller.prediction = &node;
  caller.prediction = &node.next_sibling;
}

format::Node* node_for(ThreadCalls& calls, const ShadowFrame& frame) {
  const ShadowFrame& caller = (&frame)[-1];
  HPERF_CHECK(frame.has(kPendingFrame) && !caller.has(kPendingFrame));
  if (caller.has(kFlatFrame | kIgnoredFrame)) return nullptr;
  const uint64_t id = node_id(caller.node, format::address_of(frame.function->address), frame.site);
  return calls.tree.child(*caller.node, id, *frame.function);
}

// Without a node, the call is flat.
void open_on_node(ThreadCalls& calls, ShadowFrame& frame, format::Node* node, format::Ticks began,
                  format::Ticks since = 0) {
  frame.flags &= ~kPendingFrame;
  if (node == nullptr) make_flat(calls, frame);
  if (frame.has(kIgnoredFrame)) return;

  const bool inherited = frame.has(kInheritedFrame);
  const format::Ticks now = since != 0 ? since : g_clock.now();
  if (began != 0 && now > began) add_agent_time((&frame)[-1], (now - began) * format::kOverheadPerTick);
  (node != nullptr ? node : frame.node)->calls += !inherited;
  if (node == nullptr) return start_flat_call(calls, frame, now);
  if ((node->flags & format::kFolded) != 0) return start_folded_call(calls, frame, *node, now);
  frame.node = node;
  frame.prediction = &node->first_child;
  if (inherited) node->flags |= format::kOpenInherited;
  const bool timed = (node->flags & format::kExcluded) == 0 && (inherited || !node->exit_rule.take_untimed_turn());
  node->start = timed ? now : format::kOpenUntimed;
}

}  // namespace

void enter_call(ThreadCalls& calls, const HookCall& call, const CallerFrame& caller, format::Ticks began) {
  const uint64_t key = frame_key(call.function);
  __atomic_thread_fence(__ATOMIC_ACQUIRE);  // pairs with start_new_epoch
  const bool enabled = is_enabled();
  const bool may_key = enabled && load_relaxed(g_suspensions.unloading) == 0;
  const bool inlined = settle_top(calls, call, caller, began);
  const uintptr_t position = inlined ? tls.top->base() : caller.base + 1;
  format::Function* function = calls.tree.function_at(call.function, format::code_address(caller.module_id, call.site));
  if (enabled) open_pending(calls);
  ShadowFrame* frame = push_pending(calls, function, call.site, position | 1, call.call_site, 0);
  if (frame == nullptr) return;
  if (!enabled) {
    calls.has_pending_sites = true;
    if (load_relaxed(g_suspensions.unloading) == 0)
      pending_site_of(calls, call.site) = {node_key(key, call.site), function, position - call.sp};
    return;
  }

  calls.places.note(*frame);
  open_frame(calls, *frame, began);
  if ((frame->flags == 0 || frame->flags == (kFoldedFrame | kOwnStartFrame)) && may_key &&
      position - call.sp <= UINT32_MAX)
    give_key(*frame, key, call, position - call.sp);
}

void enter_known_call(ThreadCalls& calls, format::Node& node, uint64_t key, uintptr_t position, uintptr_t call_site) {
  HPERF_CHECK(calls.stack.has_room_to_push());
  *tls.top->prediction = &node;
  push_frame(tls.top, node, key, position, call_site);
  if (FrameCounts* counts = calls.stack.counts_of_top()) *counts = {};
  node.start = node.exit_rule.take_untimed_turn() ? format::kOpenUntimed : g_clock.now();
}

void enter_known_folded_call(ThreadCalls& calls, format::Node& leaf, const HookCall& call, format::Ticks began) {
  const uintptr_t limit = (call.sp + leaf.frame_size) | 1;
  if (ShadowFrame* frame = push_pending(calls, &function_of(leaf), call.site, limit, call.call_site, 0))
    open_on_node(calls, *frame, &leaf, began);
}

ShadowFrame* push_pending(ThreadCalls& calls, format::Function* function, uintptr_t site, uintptr_t limit,
                          uintptr_t call_site, uint16_t flags) {
  HPERF_CHECK(is_inside_agent());
  if (function == nullptr || !calls.stack.make_room_to_push(calls.tree.height())) {
    add_note(format::kOutOfRoom);
    atomic_add(header().lost_calls, 1);
    return nullptr;
  }
  push_slow_frame(function, site, limit, call_site, flags | kPendingFrame);
  if (FrameCounts* counts = calls.stack.counts_of_top()) *counts = {};
  return tls.top;
}

void open_pending(ThreadCalls& calls, format::Ticks since) {
  ShadowFrame* first = tls.top + 1;
  while (first[-1].has(kPendingFrame)) --first;
  for (ShadowFrame* frame = first; frame <= tls.top; ++frame) {
    frame->flags |= kInheritedFrame;
    open_on_node(calls, *frame, node_for(calls, *frame), 0, since);
  }
}

void open_frame(ThreadCalls& calls, ShadowFrame& frame, format::Ticks began) {
  open_on_node(calls, frame, node_for(calls, frame), began);
}

}  // namespace hperf::agent
