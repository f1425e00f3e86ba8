// The fast path of the two function hooks: no lock, no system call, no allocation and no stack frame. Anything else is
// a jump to a slow path, which leaves the agent itself.
//
// Enter: the caller's frame predicts a node, which is the one that came next last time. If that node's key fits the
// function, the site and the epoch, and the call's position lies within the caller, a frame is pushed.
// Exit: if the top frame's key fits, and the node's ExitRule takes the duration, that is added to the node.
//
// tests/e2e/test_hook_instructions.py holds both to their number of instructions.
#pragma once

#include "agent/base/check.h"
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

// Defined in agent/hooks. They take a HookCall as four words, to be reached by a jump.
template <HookMode kMode>
void enter_unpredicted(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp);
void enter_unusual(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp);
void exit_unmatched(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp);
void exit_notable(format::Ticks duration);
void enter_without_fast_path(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp);
void exit_without_fast_path(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp);
void exit_unusual(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp);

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

template <HookMode kMode>
[[gnu::always_inline]] inline void begin_call(ShadowFrame* top, format::Node& node, uint64_t key, uintptr_t position,
                                              uintptr_t call_site) {
  push_frame(top, node, key, position, call_site);
  node.start = kMode != kAllTimed && node.exit_rule.take_untimed_turn() ? format::kOpenUntimed : read_ticks();
}

template <HookMode kMode>
[[gnu::always_inline]] inline void enter_through(uintptr_t function, uintptr_t call_site, uintptr_t site,
                                                 uintptr_t sp) {
  enter_agent(kMode);
  ShadowFrame* top = tls.top;
  format::Node& node = **top->prediction;
  const uint64_t key = function ^ g_epoch.value;
  if (node.key != node_key(key, site)) [[unlikely]]
    return enter_unpredicted<kMode>(function, call_site, site, sp);
  const uintptr_t position = sp + node.frame_size;
  if (position >= top->limit || (kMode == kWatchesSwitches && *tls.switches != tls.switches_seen)) [[unlikely]] {
    return enter_unpredicted<kMode>(function, call_site, site, sp);
  }
  begin_call<kMode>(top, node, key, position, call_site);
  leave_agent(kMode);
}

// `in_bucket` is the overhead as the latency bucket wants it.
template <HookMode kMode>
[[gnu::always_inline]] inline void add_call(ShadowFrame* frame, format::Node& node, format::Ticks duration,
                                            format::Overhead in_bucket) {
  ShadowFrame& caller = frame[-1];
  node.start = 0;
  compiler_barrier();
  node.total += duration;
  caller.in_callees += duration;
  const format::DeferredCall deferred = node.deferred;
  node.deferred = defer_call(duration, in_bucket);
  caller.overhead += frame->overhead + g_costs.timed;
  compiler_barrier();  // frees the registers for the rest
  format::LatencyBucket& bucket = bucket_in_slot(node, deferred.slot());
  ++bucket.calls;
  bucket.overhead += deferred.overhead();
  tls.top = &caller;
  leave_agent(kMode);
}

// For the paths whose calls are long enough to be timed, and those that recursion has been folded through.
template <HookMode kMode>
[[gnu::noinline]] void end_call_after_its_work(ShadowFrame* frame, format::Node& node) {
  finish_earlier_work();
  const format::Ticks duration = read_ticks() - node.start;
  add_agent_time(*frame, g_costs.waiting_inside);
  add_agent_time(frame[-1], g_costs.waiting_outside);
  // The slow path looks now and then whether the wait is still worth its cost.
  if (!node.exit_rule.once_it_has_waited().is_fast_for(duration) || node.calls % kCallsBetweenReviews == 0) [[unlikely]]
    return exit_notable(duration);
  if (function_at_slots(node).open_frames != 0) [[unlikely]]
    discount_nested_call(node, duration, frame->overhead);
  frame[-1].timeable += settle_overhead(*frame, duration);
  add_call<kMode>(frame, node, duration,
                  frame->overhead + kMiddleOfSlot[kSlotOfDuration[duration]] - duration * format::kOverheadPerTick);
}

template <HookMode kMode>
[[gnu::always_inline]] inline void end_timed_call(ShadowFrame* frame, format::Node& node) {
  if (node.exit_rule.waits_for_work()) [[unlikely]]
    return end_call_after_its_work<kMode>(frame, node);
  const format::Ticks duration = read_ticks() - node.start;
  if (!node.exit_rule.is_fast_for(duration) || (kMode != kAllTimed && node.calls % kCallsBetweenReviews == 0))
      [[unlikely]]
    return exit_notable(duration);
  add_call<kMode>(frame, node, duration, frame->overhead);
}

template <HookMode kMode>
[[gnu::always_inline]] inline void exit_through(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp) {
  enter_agent(kMode);
  ShadowFrame* frame = tls.top;
  if (frame->key != (function ^ g_epoch.value) || sp >= frame->limit ||
      (kMode == kWatchesSwitches && *tls.switches != tls.switches_seen)) [[unlikely]] {
    return exit_unmatched(function, call_site, site, sp);
  }
  format::Node& node = *frame->node;
  if (kMode != kAllTimed && node.start == format::kOpenUntimed) [[likely]] {
    node.start = 0;
    frame[-1].in_callees += frame->in_callees;
    frame[-1].overhead += frame->overhead + g_costs.untimed;
    tls.top = frame - 1;
    return leave_agent(kMode);
  }
  end_timed_call<kMode>(frame, node);
}

// The odds lay the return out first: a paused hook has time for no jump, and a working one does not feel it.
[[gnu::always_inline]] inline bool is_pause(uint32_t switches) {
  return __builtin_expect_with_probability(switches % 2, 1, 0.7) != 0;
}

// The bodies of the hooks. Once inlined, the builtins see the frame of the hook itself.
[[gnu::always_inline]] inline void enter_hook(void* function_pointer, void* call_site_pointer) {
  const auto function = reinterpret_cast<uintptr_t>(function_pointer);
  const auto call_site = reinterpret_cast<uintptr_t>(call_site_pointer);
  const auto site = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
  const auto sp = reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa());
  const uint32_t switches = pause_switches();
  if (is_pause(switches)) return;
  if (switches != tls.pause_switches_seen) [[unlikely]]
    return enter_without_fast_path(function, call_site, site, sp);
  if (tls.mode == kAllTimed) [[likely]]
    return enter_through<kAllTimed>(function, call_site, site, sp);
  if (tls.mode == kSomeUntimed) [[likely]]
    return enter_through<kSomeUntimed>(function, call_site, site, sp);
  enter_unusual(function, call_site, site, sp);
}

[[gnu::always_inline]] inline void exit_hook(void* function_pointer, void* call_site_pointer) {
  const auto function = reinterpret_cast<uintptr_t>(function_pointer);
  const auto call_site = reinterpret_cast<uintptr_t>(call_site_pointer);
  const auto site = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
  const auto sp = reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa());
  const uint32_t switches = pause_switches();
  if (is_pause(switches)) return;
  if (switches != tls.pause_switches_seen) [[unlikely]]
    return exit_without_fast_path(function, call_site, site, sp);
  if (tls.mode == kAllTimed) [[likely]]
    return exit_through<kAllTimed>(function, call_site, site, sp);
  if (tls.mode == kSomeUntimed) [[likely]]
    return exit_through<kSomeUntimed>(function, call_site, site, sp);
  exit_unusual(function, call_site, site, sp);
}

}  // namespace hperf::agent
