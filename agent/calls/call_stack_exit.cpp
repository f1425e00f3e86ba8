// Closing calls.
#include <algorithm>
#include <utility>

#include "agent/calls/call_stack.h"
#include "agent/recording/recording_clock.h"

namespace hperf {
namespace {

using format::Ticks;

// In fast mode, a path is considered for sampling after this many calls.
constexpr uint64_t kCallsBeforeSampling = 8;

bool is_tiny(const Frame& frame, Ticks duration) {
  return duration < g_clock.ticks_in_microseconds(1) + frame.overhead / format::kOverheadPerTick;
}

// Not where the time is mostly that of the callees' hooks, or of one interrupted call.
bool is_worth_waiting_for(const Frame& frame) {
  constexpr uint64_t kLeastNanoseconds = 40;
  const format::Node& node = *frame.node;
  const Ticks least = g_clock.ticks_in_microseconds(kLeastNanoseconds) / 1000 +
                      (2 * frame.overhead + header().calibration.inside) / format::kOverheadPerTick;
  if ((node.flags & format::kSampled) == 0) return node.total + least > node.max + least * node.calls;
  const format::NodeExtra& extra = *record_at<format::NodeExtra>(node.extra);
  return extra.sample_ticks > least * extra.samples;
}

bool is_being_skipped(const Frame& frame) {
  return frame.node->start == format::kOpenUntimed && (frame.node->flags & format::kExcluded) == 0;
}

}  // namespace

void CallStack::leave(const Call& call, Ticks now) {
  // After a tail call the function's own frame looks dead, and it is the outermost such frame that fits.
  const intptr_t gone = rank(call.sp - 1);
  const Frame* match = nullptr;
  const Frame* frame = tls.top;
  for (; frame != frames_ && rank(frame->base() - 1) <= gone; --frame) {
    if (call.is_tail_call() && holds(*frame, call.function) && frame->call_site == call.call_site) match = frame;
  }
  for (int looked = 0; match == nullptr && frame != frames_ && looked < kLongestSearch; ++looked, --frame) {
    if (holds(*frame, call.function) && (looked == 0 || frame->call_site == call.call_site)) match = frame;
  }
  if (match == nullptr) return drop_dead(call.sp, now);  // a fiber's call that was closed when the fiber paused
  if (match != tls.top || match[-1].has(kEndedFrame)) return leave_among_scopes(*match, now);
  close_top(now, 0);
}

void CallStack::drop_dead(uintptr_t sp, Ticks now) {
  while (top_ends_by(sp)) drop_top(now);
}

void CallStack::close_down_to(const Frame* frame, Ticks now) {
  while (tls.top > frame) drop_top(now);
}

void CallStack::close_top(Ticks now, uint8_t event_flags) {
  Frame& frame = *tls.top;
  Frame& caller = tls.top[-1];
  make_slow(frame);
  format::Node& node = *frame.node;
  const bool recorded = !frame.has(kPendingFrame | kIgnoredFrame);
  // A start of 0 is left by a hook that a fault cut short.
  if (frame.has(kFlatFrame) || (recorded && node.start > format::kOpenUntimed)) {
    close_timed(frame, now, event_flags);
  } else {
    caller.in_callees += frame.in_callees;
    caller.overhead += frame.overhead + g_costs.untimed;
    if (recorded) node.start = 0;
  }
  if (recorded) node.flags &= ~format::kOpenInherited;
  if (frame.has(kMarkedFrame)) --frame.function->open_frames;
  if (frame.label != 0) open_labels_ = frame.label - 1;
  if (frame.waited != 0) {
    make_slow(caller);
    caller.waited += frame.waited;
  }
  for (size_t index = 0; index < g_settings.counter_count; ++index) {
    counts_[size() - 1].values[index] += counts_[size()].values[index];
  }
  --tls.top;
}

void CallStack::close_timed(Frame& frame, Ticks now, uint8_t event_flags) {
  Frame& caller = (&frame)[-1];
  format::Node& node = *frame.node;
  const bool flat = frame.has(kFlatFrame);
  const Ticks start = flat ? frame.flat_start : node.start;
  const Ticks duration = std::max(now, start) - start;  // two cores' clocks may differ by a few ticks
  if ((node.flags & (format::kExcluded | format::kFlat)) == format::kExcluded) {
    node.start = 0;
    node.window = kSkipForLong;
    caller.in_callees += frame.in_callees;
    return;
  }

  if (flat) {
    close_flat(frame, duration);
  } else {
    // In this order, a kill loses the call's time and never counts it twice.
    node.start = 0;
    compiler_barrier();
    node.total += duration;
  }
  if (!frame.has(kPausedFrame) && (frame.has(kResumedFrame) || !frame.has(kInheritedFrame))) {
    const Ticks whole = duration + frame.earlier;
    CallTree::add_extremes(node, whole, frame.overhead);
    tree_.add_latency(node, whole, frame.overhead,
                      flat || frame.has(kResumedFrame) ? 1 : choose_window(frame, duration));
  }
  if (g_settings.fast_timing && !is_tiny(frame, duration)) time_callers(frame, start);

  const bool for_timeline =
      duration >= timeline_.shortest_call() && !is_being_skipped(caller) && size() <= format::kMaxDepth;
  format::Overhead pause = g_costs.kept;
  if (for_timeline && add_event(frame, start, duration, event_flags) && event_flags == 0) {
    g_clock.refresh_anchor(now);
    pause = (std::max(g_clock.now(), now) - now) * format::kOverheadPerTick;
  } else if (duration >= format::latency_bucket_start(format::kShortBuckets)) {
    g_clock.refresh_anchor(now);
  }
  caller.in_callees += duration;
  caller.overhead += frame.overhead + g_costs.timed + pause;
  caller.node->paused += pause;
}

void CallStack::close_flat(Frame& frame, Ticks duration) {
  format::Node& node = *frame.node;
  format::Node& caller = *(&frame)[-1].node;
  format::NodeExtra& extra = *tree_.extra_of(node);
  const format::Calibration& costs = header().calibration;
  extra.flat_self += duration - std::min(duration, frame.in_callees);
  extra.flat_self_overhead += costs.inside + std::exchange(node.paused, 0);
  if (frame.function->open_frames == 1) {
    node.start = 0;
    node.total += duration;
    extra.flat_total_overhead += frame.overhead + costs.inside;
  }
  format::NodeExtra& callers = *tree_.extra_of(caller);
  if ((caller.flags & format::kFlat) != 0) {
    callers.flat_self_overhead += costs.outside;
  } else {
    callers.spill_start = 0;
    callers.spilled += duration;
    callers.spilled_overhead += frame.overhead + costs.inside;
    caller.paused += costs.outside;
  }
}

// Decides which of the node's next calls may take the usual path. Returns how many calls this one stands for.
uint64_t CallStack::choose_window(Frame& frame, Ticks duration) {
  format::Node& node = *frame.node;
  const uint32_t manner = is_worth_waiting_for(frame) ? kWaitsForWork : 0;
  Ticks end = std::min({node.max + 1, timeline_.shortest_call(), format::latency_bucket_start(format::kShortBuckets)});
  // While the timeline has room for every call, every call is timed.
  if (g_settings.fast_timing && timeline_.drops_calls() && !frame.has(kScopeFrame)) {
    format::NodeExtra* extra = node.calls >= kCallsBeforeSampling ? tree_.extra_of(node) : nullptr;
    if (const uint32_t gap = extra != nullptr ? sampler_.review(node, *extra, duration, is_tiny(frame, duration)) : 0) {
      node.window = make_window(manner, -gap);
      return 1 + gap;
    }
    end = std::min(end, g_clock.ticks_in_microseconds(1));
  }
  node.window = end > node.min && node.buckets != 0 ? make_window(node.min | manner, end - node.min) : manner;
  return 1;
}

// A slow call shows that its untimed callers are slow too. They began no later than it did.
void CallStack::time_callers(Frame& frame, Ticks start) {
  for (Frame* caller = &frame - 1; caller->node->start == format::kOpenUntimed; --caller) {
    if (!is_being_skipped(*caller)) continue;
    caller->node->start = start;
    caller->in_callees = 0;
    caller->overhead = 0;
    Sampler::wake(*caller->node, *tree_.extra_of(*caller->node));
  }
}

bool CallStack::add_event(Frame& frame, Ticks start, Ticks duration, uint8_t event_flags) {
  const format::Node& node = *frame.node;
  if (frame.has(kInheritedFrame)) event_flags |= format::kInherited;
  if (g_settings.fast_timing && timeline_.drops_calls() && node.first_child != &g_no_node)
    event_flags |= format::kCalleeTimeUnknown;
  const uint64_t* values = &frame.waited;
  if (counts_ != nullptr) {
    counts_[size()].values[g_settings.counter_count] = frame.waited;
    values = counts_[size()].values;
  }
  return timeline_.add_call({.kind = format::EventKind::kCall,
                             .flags = event_flags,
                             .depth = depth() - 1,
                             .function = node.function,
                             .call = {start, duration, frame.in_callees, frame.overhead}},
                            values, label_of(frame));
}

}  // namespace hperf
