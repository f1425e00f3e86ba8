// The fast path of the two function hooks: no lock, no system call, no allocation and no stack frame. Anything else is
// a jump to a slow path, which leaves the agent itself.
//
// Enter: the caller's frame predicts a node, which is the one that came next last time. If that node's key fits the
// function, the site and the epoch, and the call's position lies within the caller, a frame is pushed.
// Exit: if the top frame's key fits, and the node's ExitRule takes the duration, that is added to the node.
//
// tests/e2e/test_hook_instructions.py holds both to their number of instructions.
#pragma once

#include <utility>

#include "agent/base/check.h"
#include "agent/calls/fence_policy.h"
#include "agent/calls/hook_state.h"
#include "agent/calls/latency_slots.h"
#include "agent/calls/timing_sampler.h"
#include "agent/platform/cpu.h"
#include "agent/recording/recording.h"

namespace hperf::agent {

// For a timed call that ends while another call of its function is suspended, whose total holds it: see recursion.h.
[[gnu::always_inline]] inline void discount_nested_call(const format::Node& node, format::Ticks time,
                                                        format::Overhead overhead) {
  if (node.extra == 0) return;
  format::NodeExtra& extra = *record_at<format::NodeExtra>(node.extra);
  extra.total_change -= static_cast<int64_t>(time);
  extra.total_overhead_change -= static_cast<int64_t>(overhead + g_costs.inside);
}

// Defined in agent/hooks. They take a HookCall as four words, to be reached by a jump. Inlined, they would make the
// copies of the hooks that calibration measures differ from the real ones.
template <HookMode kMode>
[[gnu::noinline]] void enter_unpredicted(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp);
[[gnu::noinline]] void enter_unusual(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp);
[[gnu::noinline]] void exit_unmatched(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp);
[[gnu::noinline]] void exit_notable(format::Ticks duration);
void enter_without_fast_path(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp);
void exit_without_fast_path(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp);
[[gnu::noinline]] void exit_unusual(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp);

[[gnu::always_inline]] inline void push_frame(ShadowFrame* top, format::Node& node, uint64_t key, uintptr_t position,
                                              uintptr_t call_site) {
  HPERF_CHECK(node.start == 0);
  top->prediction = &node.next_sibling;
  ShadowFrame& frame = top[1];
  frame.node = &node;
  frame.key = key;
  frame.limit = position | 1;
  frame.prediction = &node.first_child;
  frame.call_site = call_site;
  frame.in_callees = 0;
  frame.overhead = 0;
  frame.timeable = 0;
  tls.top = &frame;
  ++node.calls;
}

// For the call on top. It pays here for all its fences, since every way out has one too.
[[gnu::always_inline]] inline void start_timing(ShadowFrame* frame, format::Node& node) {
  if (node.exit_rule.has_fences()) [[unlikely]] {
    add_agent_time(frame[-1], g_costs.fences_outside);
    frame->overhead = g_costs.fences_inside;
    node.agent_time += g_costs.fences_inside;
    finish_earlier_work();  // the caller's
    node.start = read_ticks();
    finish_earlier_work();  // the reading itself
  } else {
    node.start = read_ticks();
  }
}

// It leaves the agent.
template <HookMode kMode>
[[gnu::always_inline]] inline void begin_call(ShadowFrame* top, format::Node& node, uint64_t key, uintptr_t position,
                                              uintptr_t call_site) {
  push_frame(top, node, key, position, call_site);
  if (kMode != kAllTimed && node.exit_rule.take_untimed_turn()) [[likely]] {
    node.start = format::kOpenUntimed;
    return leave_agent(kMode);
  }
  start_timing(top + 1, node);
  leave_agent(kMode);
}

// False, and still inside the agent, if the call is not the predicted one.
template <HookMode kMode>
[[gnu::always_inline]] inline bool try_enter(const HookCall& call, uint32_t switches) {
  enter_agent(kMode);
  ShadowFrame* top = tls.top;
  format::Node& node = **top->prediction;
  const uint64_t key = frame_key(call.function, switches);
  if (node.key != node_key(key, call.site)) [[unlikely]]
    return false;
  const uintptr_t position = call.sp + node.frame_size;
  if (position >= top->limit || (kMode == kWatchesSwitches && *tls.switches != tls.switches_seen)) [[unlikely]]
    return false;
  begin_call<kMode>(top, node, key, position, call.call_site);
  return true;
}

// `overhead` is all that the caller is charged for it.
template <HookMode kMode>
[[gnu::always_inline]] inline void add_call(ShadowFrame* frame, format::Node& node, format::Ticks duration,
                                            format::DeferredCall call, format::Overhead overhead) {
  ShadowFrame& caller = frame[-1];
  node.start = 0;
  compiler_barrier();
  node.total += duration;
  caller.in_callees += duration;
  caller.overhead += overhead;
  tls.top = &caller;
  const format::DeferredCall earlier = std::exchange(node.deferred, call);
  compiler_barrier();  // frees the registers for the rest
  format::LatencyBucket& bucket = bucket_in_slot(node, earlier.slot());
  ++bucket.calls;
  bucket.overhead += earlier.overhead();
  leave_agent(kMode);
}

// The slow path looks now and then whether to time the calls, and whether fences are worth their cost.
template <HookMode kMode>
[[gnu::always_inline]] inline bool is_due_for_review(const format::Node& node) {
  return node.calls % (kMode == kAllTimed ? kCallsBetweenFenceReviews : kCallsBetweenReviews) == 0;
}

// For a call that leaves the fast path, whose function recursion has been folded through, or whose corrected time must
// hold that of its timeable callees.
template <HookMode kMode>
[[gnu::noinline]] void end_unusual_call(format::Ticks duration) {
  ShadowFrame* frame = tls.top;
  format::Node& node = *frame->node;
  if (!node.exit_rule.is_fast_for(duration) || is_due_for_review<kMode>(node)) return exit_notable(duration);
  if (function_at_slots(node).open_frames != 0) discount_nested_call(node, duration, frame->overhead);
  frame[-1].timeable += settle_overhead(*frame, duration);
  add_call<kMode>(frame, node, duration, defer_timeable_call(duration, frame->overhead),
                  frame->overhead + g_costs.timed);
}

// For the paths whose calls are long enough to be timed. It has settle_overhead built in.
template <HookMode kMode>
[[gnu::always_inline]] inline void end_fenced_call(ShadowFrame* frame, format::Node& node) {
  finish_earlier_work();
  const format::Ticks duration = read_ticks() - node.start;
  if (!node.exit_rule.is_fast_with_only_fences(duration) || is_due_for_review<kMode>(node)) [[unlikely]]
    return end_unusual_call<kMode>(duration);
  format::Overhead overhead = frame->overhead;
  format::Overhead time = corrected_time(duration, overhead);
  if (time < frame->timeable) [[unlikely]] {
    compiler_barrier();  // or this becomes a longer sequence without a branch
    overhead -= frame->timeable - time;
    time = frame->timeable;
  }
  frame[-1].timeable += time;
  add_call<kMode>(frame, node, duration, defer_timeable_call(duration, overhead), overhead + g_costs.timed);
}

template <HookMode kMode>
[[gnu::always_inline]] inline void end_timed_call(ShadowFrame* frame, format::Node& node) {
  if (node.exit_rule.has_flags() || frame->timeable != 0) [[unlikely]] {
    if (node.exit_rule.has_fences()) return end_fenced_call<kMode>(frame, node);
    return end_unusual_call<kMode>(read_ticks() - node.start);
  }
  const format::Ticks duration = read_ticks() - node.start;
  if (!node.exit_rule.is_fast_without_flags(duration) || is_due_for_review<kMode>(node)) [[unlikely]]
    return exit_notable(duration);
  add_call<kMode>(frame, node, duration, defer_call(duration, frame->overhead), frame->overhead + g_costs.timed);
}

// False, and still inside the agent, if the call on top may be another.
template <HookMode kMode>
[[gnu::always_inline]] inline bool try_exit(uintptr_t function, uintptr_t sp, uint32_t switches) {
  enter_agent(kMode);
  ShadowFrame* frame = tls.top;
  // A word below `sp` is the hook's own stack pointer. Frames are aligned to more than that.
  if (frame->key != frame_key(function, switches) || sp - sizeof sp >= frame->limit ||
      (kMode == kWatchesSwitches && *tls.switches != tls.switches_seen)) [[unlikely]] {
    return false;
  }
  format::Node& node = *frame->node;
  if (kMode != kAllTimed && node.start == format::kOpenUntimed) [[likely]] {
    node.start = 0;
    frame[-1].in_callees += frame->in_callees;
    frame[-1].overhead += frame->overhead + g_costs.untimed;
    tls.top = frame - 1;
    leave_agent(kMode);
  } else {
    end_timed_call<kMode>(frame, node);
  }
  return true;
}

// The odds lay the return out first: a paused hook has time for no jump, and a working one does not feel it.
[[gnu::always_inline]] inline bool is_pause(uint32_t switches) {
  return __builtin_expect_with_probability(switches % 2, 1, 0.7) != 0;
}

// Once inlined, the builtins see the frame of the hook itself.
[[gnu::always_inline]] inline uintptr_t hook_site() { return reinterpret_cast<uintptr_t>(__builtin_return_address(0)); }
[[gnu::always_inline]] inline uintptr_t hook_sp() { return reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa()); }

// The barriers here and below keep the slow paths' arguments, and the mode, out of the fast path's registers.
template <HookMode kMode>
[[gnu::always_inline]] inline void enter_through(uintptr_t function, uintptr_t call_site, uint32_t switches) {
  if (try_enter<kMode>({function, call_site, hook_site(), hook_sp()}, switches)) return;
  compiler_barrier();
  enter_unpredicted<kMode>(function, call_site, hook_site(), hook_sp());
}

[[gnu::always_inline]] inline void enter_hook(void* function_pointer, void* call_site_pointer) {
  const auto function = reinterpret_cast<uintptr_t>(function_pointer);
  const auto call_site = reinterpret_cast<uintptr_t>(call_site_pointer);
  const uint32_t switches = pause_switches();
  if (is_pause(switches)) return;
  if (tls.mode == kAllTimed) [[likely]]
    return enter_through<kAllTimed>(function, call_site, switches);
  compiler_barrier();
  if (tls.mode == kSomeUntimed) [[likely]]
    return enter_through<kSomeUntimed>(function, call_site, switches);
  enter_unusual(function, call_site, hook_site(), hook_sp());
}

template <HookMode kMode>
[[gnu::always_inline]] inline void exit_through(uintptr_t function, uintptr_t call_site, uint32_t switches) {
  if (!try_exit<kMode>(function, hook_sp(), switches)) exit_unmatched(function, call_site, hook_site(), hook_sp());
}

[[gnu::always_inline]] inline void exit_hook(void* function_pointer, void* call_site_pointer) {
  const auto function = reinterpret_cast<uintptr_t>(function_pointer);
  const auto call_site = reinterpret_cast<uintptr_t>(call_site_pointer);
  const uint32_t switches = pause_switches();
  if (is_pause(switches)) return;
  if (tls.mode == kAllTimed) [[likely]]
    return exit_through<kAllTimed>(function, call_site, switches);
  compiler_barrier();
  if (tls.mode == kSomeUntimed) [[likely]]
    return exit_through<kSomeUntimed>(function, call_site, switches);
  exit_unusual(function, call_site, hook_site(), hook_sp());
}

}  // namespace hperf::agent
