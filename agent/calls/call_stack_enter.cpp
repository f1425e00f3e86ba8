// Opening calls. Each is first pushed as a pending frame, and then given its node.
#include <algorithm>

#include "agent/calls/call_stack.h"
#include "agent/calls/usual_path.h"
#include "agent/recording/modules.h"
#include "agent/recording/recording_clock.h"

namespace hperf {

void CallStack::enter(const Call& call, const CallerFrame& caller, format::Ticks began) {
  const uint64_t key = call.function ^ load_acquire(g_salt.value);
  const bool enabled = is_enabled();
  const bool may_key = enabled && load_relaxed(g_suspensions.unloading) == 0;
  const bool inlined = settle_top(call, caller, began);
  const uintptr_t position = inlined ? tls.top->base() : caller.base + 1;
  format::Function* function = tree_.function_at(call.function, format::code_address(caller.module_id, call.site));
  if (enabled) open_pending();
  Frame* frame = push_pending(function, call.site, position | 1, call.call_site, 0);
  if (frame == nullptr || !enabled) return;

  open(*frame, began);
  if (frame->flags != 0 || !may_key || position - call.sp > UINT32_MAX) return;
  format::Node& node = *frame->node;
  // A realigned frame reaches a little further on some calls. The least reach never turns a live caller away.
  const auto reach = static_cast<uint32_t>(position - call.sp);
  node.reach = node.key == node_key(key, call.site) ? std::min(node.reach, reach) : reach;
  node.key = node_key(key, call.site);
  frame->key = key;
  *frame[-1].guess = &node;
  frame[-1].guess = &node.next_sibling;
}

void CallStack::enter_known(format::Node& node, uint64_t key, uintptr_t position, uintptr_t call_site) {
  *tls.top->guess = &node;
  push_frame(tls.top, node, key, position, call_site);
  if (counts_ != nullptr) counts_[size()] = {};
  node.start = take_untimed_turn(node) ? format::kOpenUntimed : g_clock.now();
}

// Closes the frames that this call shows to be dead. Returns whether it was inlined into the frame then on top.
bool CallStack::settle_top(const Call& call, const CallerFrame& caller, format::Ticks now) {
  const auto in_callers_frame = [&](const Frame& frame) {
    return &frame != frames_ && frame.call_site == call.call_site && frame.base() > call.sp &&
           frame.base() <= caller.base;
  };
  while (top_ends_by(caller.base) && !in_callers_frame(*tls.top)) drop_top(now);
  if (!guest_stack_.contains(call.sp)) guest_stack_ = {};

  // Frames with this base and return address are the functions that inlined this one, unless they are left over from an
  // earlier pass through the same call instruction.
  const Frame* frame = tls.top;
  bool holds_function = false;
  for (; in_callers_frame(*frame) && frame->hook_site() != call.site; --frame)
    holds_function |= holds(*frame, call.function);
  if (in_callers_frame(*frame)) {
    close_down_to(frame - 1, now);
  } else if (caller.is_function_itself && !holds_function) {
    close_down_to(frame, now);
  }
  return in_callers_frame(*tls.top);
}

void CallStack::reopen(std::span<const SavedFrame> frames) {
  for (const SavedFrame& saved : frames) {
    const bool is_scope = saved.function == 0;
    Frame* frame = push_pending(
        is_scope ? tree_.scope_named(saved.scope_name) : tree_.function_at(saved.function, locate(saved.site)),
        saved.site, saved.limit, saved.call_site, is_scope ? kScopeFrame : 0);
    if (frame == nullptr || saved.earlier == 0) continue;
    frame->earlier = saved.earlier;
    frame->flags |= kResumedFrame;
  }
  if (is_enabled()) open_pending();
}

Frame* CallStack::push_pending(format::Function* function, uintptr_t site, uintptr_t limit, uintptr_t call_site,
                               uint16_t flags) {
  if (function == nullptr || !ensure_room()) {
    add_note(format::kOutOfRoom);
    atomic_add(header().lost_calls, 1);
    return nullptr;
  }
  tls.top[1] = {.node = tls.top->node,
                .limit = limit,
                .guess = &g_no_guess,
                .call_site = call_site,
                .function = function,
                .flags = static_cast<uint16_t>(flags | kPendingFrame),
                .site = site};
  ++tls.top;
  if (counts_ != nullptr) counts_[size()] = {};
  return tls.top;
}

void CallStack::open_pending() {
  Frame* first = tls.top + 1;
  while (first[-1].has(kPendingFrame)) --first;
  for (Frame* frame = first; frame <= tls.top; ++frame) {
    frame->flags |= kInheritedFrame;
    open(*frame, 0);
  }
}

// The time since `began`, unless that is 0, was the agent's and is charged to the caller.
void CallStack::open(Frame& frame, format::Ticks began) {
  Frame& caller = (&frame)[-1];
  format::Node* node = nullptr;
  if (static_cast<size_t>(&frame - frames_) > format::kMaxDepth) {
    add_note(format::kDepthLimitReached);
  } else if (!caller.has(kFlatFrame | kIgnoredFrame)) {
    const uint64_t id = node_id(caller.node, format::address_of(frame.function->address), frame.site);
    node = tree_.child(*caller.node, id, *frame.function);
  }
  frame.flags &= ~kPendingFrame;
  if (node == nullptr) {
    open_flat(frame);
  } else {
    frame.node = node;
    frame.guess = &node->first_child;
  }
  if (frame.has(kIgnoredFrame)) return;

  const bool inherited = frame.has(kInheritedFrame);
  const format::Ticks now = g_clock.now();
  if (began != 0 && now > began) {
    caller.overhead += (now - began) * format::kOverheadPerTick;
    caller.node->paused += (now - began) * format::kOverheadPerTick;
  }
  frame.node->calls += !inherited;
  if (node == nullptr) {
    frame.flat_start = now;
    if (frame.function->open_frames == 1) frame.node->start = now;
    if ((caller.node->flags & format::kFlat) == 0) tree_.extra_of(*caller.node)->spill_start = now;
    return;
  }
  if (inherited) node->flags |= format::kOpenInherited;
  const bool timed = (node->flags & format::kExcluded) == 0 && (inherited || !take_untimed_turn(*node));
  node->start = timed ? now : format::kOpenUntimed;
}

void CallStack::open_flat(Frame& frame) {
  format::Node* caller = (&frame)[-1].node;
  format::Node* node = tree_.flat_node(*frame.function);
  const bool has_room = node != nullptr && tree_.extra_of(*node) != nullptr && tree_.extra_of(*caller) != nullptr;
  if (!has_room) atomic_add(header().lost_calls, 1);
  if (!has_room || (node->flags & format::kExcluded) != 0) {
    frame.flags |= kIgnoredFrame;
    frame.node = caller;
    return;
  }
  frame.flags |= kFlatFrame;
  frame.node = node;
  // A flat total must know whether the function is open further out. The usual path does not count that, so the frames
  // are counted here, each once.
  for (Frame* open = &frame; open != frames_ && !open->has(kMarkedFrame); --open) {
    make_slow(*open);
    open->flags |= kMarkedFrame;
    ++open->function->open_frames;
  }
}

}  // namespace hperf
