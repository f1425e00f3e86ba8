// The usual path of the two function hooks: no lock, no system call, no allocation and no stack frame. Anything else is
// a jump to a slow path, which opens the gate itself.
#pragma once

#include "agent/calls/hook_state.h"
#include "agent/calls/sampler.h"
#include "agent/platform/cpu.h"

namespace hperf {

// Defined in agent/hooks. They take a Call as four words, to be reached by a jump.
template <Gate kGate>
void enter_unguessed(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp);
void enter_unusual(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp);
void exit_unmatched(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp);
void exit_notable(format::Ticks duration);
void exit_unusual(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp);

[[gnu::always_inline]] inline void push_frame(Frame* top, format::Node& node, uint64_t key, uintptr_t position,
                                              uintptr_t call_site) {
  top->guess = &node.next_sibling;
  Frame& frame = top[1];
  frame.node = &node;
  frame.key = key;
  frame.limit = position | 1;
  frame.guess = &node.first_child;
  frame.call_site = call_site;
  frame.in_callees = 0;
  frame.overhead = 0;
  tls.top = &frame;
  ++node.calls;
}

[[gnu::always_inline]] inline bool take_untimed_turn(format::Node& node) {
  if (!skips_timing(node.window)) return false;
  node.window += make_window(0, 1);
  return true;
}

template <Gate kGate>
[[gnu::always_inline]] inline void begin_call(Frame* top, format::Node& node, uint64_t key, uintptr_t position,
                                              uintptr_t call_site) {
  push_frame(top, node, key, position, call_site);
  node.start = kGate != kExact && take_untimed_turn(node) ? format::kOpenUntimed : read_ticks();
}

template <Gate kGate>
[[gnu::always_inline]] inline void enter_through(uintptr_t function, uintptr_t call_site, uintptr_t site,
                                                 uintptr_t sp) {
  close_gate(kGate);
  Frame* top = tls.top;
  format::Node& node = **top->guess;
  const uint64_t key = function ^ g_salt.value;
  if (node.key != node_key(key, site)) [[unlikely]]
    return enter_unguessed<kGate>(function, call_site, site, sp);
  const uintptr_t position = sp + node.reach;
  if (position >= top->limit || (kGate == kWatched && *tls.switches != tls.switches_seen)) [[unlikely]] {
    return enter_unguessed<kGate>(function, call_site, site, sp);
  }
  begin_call<kGate>(top, node, key, position, call_site);
  open_gate(kGate);
}

template <Gate kGate>
[[gnu::always_inline]] inline void end_timed_call(Frame* frame, format::Node& node, uint32_t window) {
  const format::Ticks duration = read_ticks() - node.start;
  if (!is_in_window(window, duration) || (kGate != kExact && node.calls % kCallsBetweenReviews == 0)) [[unlikely]] {
    return exit_notable(duration);
  }
  Frame& caller = frame[-1];
  node.start = 0;
  compiler_barrier();
  node.total += duration;
  caller.in_callees += duration;
  const format::DeferredCall deferred = node.deferred;
  const format::Overhead overhead = frame->overhead;
  node.deferred = defer_call(duration, overhead);
  caller.overhead += overhead + g_costs.timed;
  compiler_barrier();  // frees the registers for the rest
  format::LatencyBucket& bucket = bucket_in_slot(node, deferred.slot());
  ++bucket.calls;
  bucket.overhead += deferred.overhead();
  tls.top = &caller;
  open_gate(kGate);
}

template <Gate kGate>
[[gnu::noinline]] void end_call_after_its_work(Frame* frame, format::Node& node) {
  frame[-1].overhead += g_costs.waited_for;
  frame[-1].node->paused += g_costs.waited_for;
  finish_earlier_work();
  // The slow path looks now and then whether the wait is still worth its cost.
  end_timed_call<kGate>(frame, node, node.calls % kCallsBetweenReviews == 0 ? 0 : node.window - kWaitsForWork);
}

template <Gate kGate>
[[gnu::always_inline]] inline void exit_through(uintptr_t function, uintptr_t call_site, uintptr_t site, uintptr_t sp) {
  close_gate(kGate);
  Frame* frame = tls.top;
  if (frame->key != (function ^ g_salt.value) || sp >= frame->limit ||
      (kGate == kWatched && *tls.switches != tls.switches_seen)) [[unlikely]] {
    return exit_unmatched(function, call_site, site, sp);
  }
  format::Node& node = *frame->node;
  if (kGate != kExact && node.start == format::kOpenUntimed) [[likely]] {
    node.start = 0;
    frame[-1].in_callees += frame->in_callees;
    frame[-1].overhead += frame->overhead + g_costs.untimed;
    tls.top = frame - 1;
    return open_gate(kGate);
  }
  if ((node.window & kWaitsForWork) != 0) [[unlikely]]
    return end_call_after_its_work<kGate>(frame, node);
  end_timed_call<kGate>(frame, node, node.window);
}

// The bodies of the hooks. Once inlined, the builtins see the frame of the hook itself.
[[gnu::always_inline]] inline void enter_hook(void* function_pointer, void* call_site_pointer) {
  const auto function = reinterpret_cast<uintptr_t>(function_pointer);
  const auto call_site = reinterpret_cast<uintptr_t>(call_site_pointer);
  const auto site = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
  const auto sp = reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa());
  if (tls.gate == kExact) [[likely]]
    return enter_through<kExact>(function, call_site, site, sp);
  if (tls.gate == kSelective) [[likely]]
    return enter_through<kSelective>(function, call_site, site, sp);
  enter_unusual(function, call_site, site, sp);
}

[[gnu::always_inline]] inline void exit_hook(void* function_pointer, void* call_site_pointer) {
  const auto function = reinterpret_cast<uintptr_t>(function_pointer);
  const auto call_site = reinterpret_cast<uintptr_t>(call_site_pointer);
  const auto site = reinterpret_cast<uintptr_t>(__builtin_return_address(0));
  const auto sp = reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa());
  if (tls.gate == kExact) [[likely]]
    return exit_through<kExact>(function, call_site, site, sp);
  if (tls.gate == kSelective) [[likely]]
    return exit_through<kSelective>(function, call_site, site, sp);
  exit_unusual(function, call_site, site, sp);
}

}  // namespace hperf
