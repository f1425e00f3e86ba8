#include "agent/calls/leaving.h"

#include <algorithm>

#include "agent/calls/exit_policy.h"
#include "agent/calls/fast_path.h"
#include "agent/calls/flat_calls.h"
#include "agent/calls/latency_slots.h"
#include "agent/calls/recursion.h"
#include "agent/calls/scopes.h"
#include "agent/recording/recording_clock.h"

namespace hperf::agent {
namespace {

using format::Ticks;

// Returns whether that took a new page.
bool add_event(ThreadCalls& calls, Ticks start, Ticks duration, uint8_t event_flags) {
  const ShadowFrame& frame = *tls.top;
  const format::Node& node = *frame.node;
  if (frame.has(kInheritedFrame)) event_flags |= format::kInherited;
  if (has_fast_timing() && calls.events.drops_calls() && node.first_child != &g_no_node)
    event_flags |= format::kCalleeTimeUnknown;
  const uint64_t* values = &frame.waited;
  if (FrameCounts* counts = calls.stack.counts_of_top()) {
    counts->values[g_settings.counter_count] = frame.waited;
    values = counts->values;
  }
  return calls.events.add_call({.kind = format::EventKind::kCall,
                                .flags = event_flags,
                                .depth = calls.stack.depth() - 1,
                                .function = node.function,
                                .call = {start, duration, frame.in_callees, frame.overhead}},
                               values, calls.labels.text_of(frame.label));
}

bool is_for_timeline(const ThreadCalls& calls, Ticks duration) {
  return duration >= calls.events.shortest_call() && !is_going_untimed(tls.top[-1]) &&
         calls.stack.size() <= format::kMaxDepth;
}

// The timeline leaves out an event whose caller has none.
void enclose_callees(ThreadCalls& calls, Ticks now) {
  const Ticks start = tls.top->start(), duration = std::max(now, start) - start;
  if (is_for_timeline(calls, duration)) add_event(calls, start, duration, format::kLostHooks);
}

void end_call_in_tree(ShadowFrame& frame, Ticks now) {
  format::Node& node = *frame.node;
  const Ticks stint = std::max(now, node.start) - node.start;
  // In this order, a kill loses the call's time and never counts it twice.
  node.start = 0;
  compiler_barrier();
  node.total += stint;
  if (has_outer_call(frame)) discount_nested_call(node, stint, frame.overhead - frame.folded_overhead);
}

void close_timed(ThreadCalls& calls, Ticks now, uint8_t event_flags) {
  ShadowFrame& frame = *tls.top;
  ShadowFrame& caller = tls.top[-1];
  const Ticks start = frame.start();
  const Ticks duration = std::max(now, start) - start;  // two cores' clocks may differ by a few ticks
  const bool has_own_node = !frame.has(kFlatFrame | kFoldedFrame);
  if (has_own_node) {
    end_call_in_tree(frame, now);
  } else if (frame.has(kFlatFrame)) {
    end_flat_call(calls, frame, duration);
  }
  if (frame.timeable != 0 || is_timeable(duration, frame.overhead)) caller.timeable += settle_overhead(frame, duration);
  if (!frame.has(kPausedFrame) && (frame.has(kResumedFrame) || !frame.has(kInheritedFrame))) {
    const Ticks whole = duration + frame.earlier;
    ContextTree::add_extremes(frame.counting_node(), whole, frame.overhead);
    calls.tree.add_latency(*frame.node, whole, frame.overhead,
                           has_own_node && !frame.has(kResumedFrame) ? choose_exit_rule(calls, frame, duration) : 1);
  }
  if (has_fast_timing()) time_callers_if_slow(calls, frame, start, duration);

  const bool for_timeline = is_for_timeline(calls, duration) && !frame.has(kUnhookedFrame);
  if (event_flags == 0) calls.places.note(frame);
  format::Overhead agent_time = g_costs.kept;
  if (for_timeline && add_event(calls, start, duration, event_flags) && event_flags == 0) {
    g_clock.refresh_anchor(now);
    agent_time = (std::max(g_clock.now(), now) - now) * format::kOverheadPerTick;
  } else if (duration >= kEndOfShortBuckets) {
    g_clock.refresh_anchor(now);
  }
  caller.in_callees += duration;
  caller.overhead += frame.overhead + g_costs.timed;
  add_agent_time(caller, agent_time);
}

void close_top(ThreadCalls& calls, Ticks now, uint8_t event_flags) {
  HPERF_CHECK(is_inside_agent() && !calls.stack.empty());
  ShadowFrame& frame = *tls.top;
  ShadowFrame& caller = tls.top[-1];
  make_slow(frame);
  format::Node& node = *frame.node;
  const bool recorded = !frame.has(kPendingFrame | kIgnoredFrame);
  const bool excluded = (node.flags & format::kExcluded) != 0;
  // A start of 0 is left by a hook that a fault cut short.
  const bool timed = recorded && !excluded && frame.start() > format::kOpenUntimed;
  if (frame.has(kUnhookedFrame)) {  // all that is known of its length is that of its callees
    if (timed) enclose_callees(calls, now);
    frame.flags |= kPausedFrame;
    now = frame.start() + frame.in_callees;
  }
  if (timed) {
    close_timed(calls, now, event_flags);
  } else {
    caller.in_callees += frame.in_callees;
    caller.overhead += frame.overhead + g_costs.untimed;
    caller.timeable += frame.timeable;
    if (recorded && !frame.has(kFoldedFrame)) node.start = 0;
    if (recorded && excluded) node.exit_rule = format::ExitRule::untimed_for_long();
  }
  if (frame.has(kFoldedFrame)) {
    end_folded_call(calls, frame, now, frame.overhead + g_costs.inside);
  } else if (recorded) {
    node.flags &= ~format::kOpenInherited;
  }
  if (frame.has(kCountedFrame)) {
    HPERF_CHECK(frame.function->open_frames > 0);
    --frame.function->open_frames;
  }
  if (frame.label != 0) calls.labels.close_from(frame.label);
  if (frame.waited != 0) {
    make_slow(caller);
    caller.waited += frame.waited;
  }
  if (FrameCounts* counts = calls.stack.counts_of_top()) {
    for (size_t index = 0; index < g_settings.counter_count; ++index) counts[-1].values[index] += counts->values[index];
  }
  --tls.top;
}

const ShadowFrame* frame_that_exits(const ThreadCalls& calls, const HookCall& call) {
  const ShadowFrame* const bottom = calls.stack.bottom();
  const ShadowFrame* match = nullptr;
  const ShadowFrame* frame = tls.top;
  // After a tail call the function's own frame looks dead, and it is the outermost such frame that fits.
  for (; frame != bottom && calls.machine.is_dead_at(*frame, call.sp); --frame) {
    if (call.is_tail_call() && is_call_of(*frame, call.function) && frame->call_site == call.call_site) match = frame;
  }
  for (int looked = 0; match == nullptr && frame != bottom && looked < ShadowStack::kLongestSearch; ++looked, --frame) {
    if (is_call_of(*frame, call.function) && (looked == 0 || frame->call_site == call.call_site)) match = frame;
  }
  return match;
}

}  // namespace

void leave_call(ThreadCalls& calls, const HookCall& call, Ticks now) {
  const ShadowFrame* frame = frame_that_exits(calls, call);
  if (frame == nullptr) return drop_dead(calls, call.sp, now);  // a fiber's call that was closed when the fiber paused
  if (frame != tls.top || frame[-1].has(kEndedFrame)) return leave_among_scopes(calls, *frame, now);
  leave_top(calls, now);
}

void leave_top(ThreadCalls& calls, Ticks now) { close_top(calls, now, 0); }
void drop_top(ThreadCalls& calls, Ticks now) { close_top(calls, now, format::kUnfinished); }

void drop_down_to(ThreadCalls& calls, const ShadowFrame* frame, Ticks now) {
  while (tls.top > frame) drop_top(calls, now);
}

void drop_dead(ThreadCalls& calls, uintptr_t sp, Ticks now) {
  while (calls.top_is_dead_at(sp)) drop_top(calls, now);
}

}  // namespace hperf::agent
