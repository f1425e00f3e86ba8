#include "agent/calls/exit_policy.h"

#include <algorithm>

#include "agent/calls/latency_slots.h"
#include "agent/recording/recording_clock.h"

namespace hperf::agent {
namespace {

using format::ExitRule;
using format::Ticks;

// With fast timing, a path may go untimed after this many calls.
constexpr uint64_t kCallsBeforeSampling = 8;

bool is_tiny(const ShadowFrame& frame, Ticks duration) {
  return duration < g_clock.ticks_in_microseconds(1) + frame.overhead / format::kOverheadPerTick;
}

// What the call's own fences added to its duration and to its overhead.
format::Overhead cost_of_fences(const ShadowFrame& frame) {
  return frame.node->exit_rule.has_fences() ? g_costs.fences_inside : 0;
}

// Not where the time is mostly that of the callees' hooks, or of one interrupted call.
bool is_worth_fences(const ShadowFrame& frame) {
  if (tls.mode >= kAlwaysSlow) return false;  // only the fast path has them
  const format::Node& node = *frame.node;
  const Ticks least = (g_costs.shortest_timeable + 2 * (frame.overhead - cost_of_fences(frame)) + g_costs.inside) /
                      format::kOverheadPerTick;
  if ((node.flags & format::kPartlyTimed) != 0) {
    const format::NodeExtra& extra = *record_at<format::NodeExtra>(node.extra);
    return extra.sample_ticks > least * extra.timed_samples;
  }
  // Earlier fences must not be the reason for later ones.
  const Ticks in_fences =
      std::clamp<format::Overhead>(node.agent_time, 0, node.calls * g_costs.fences_inside) / format::kOverheadPerTick;
  return node.total + least > node.max + least * node.calls + in_fences;
}

}  // namespace

uint64_t choose_exit_rule(ThreadCalls& calls, const ShadowFrame& frame, Ticks duration) {
  format::Node& node = *frame.node;
  // A long call among short ones was probably interrupted, and says nothing of the others.
  const bool is_outlier = duration >= kEndOfShortBuckets && node.min < kEndOfShortBuckets;
  const bool is_fenced = is_outlier ? node.exit_rule.has_fences() : is_worth_fences(frame);
  Ticks end = std::min({node.max + 1, calls.events.shortest_call(), kEndOfShortBuckets});
  // While the timeline has room for every call, every call is timed.
  if (has_fast_timing() && calls.events.drops_calls() && !frame.has(kScopeFrame) && !frame.function->is_recursive) {
    format::NodeExtra* extra = node.calls >= kCallsBeforeSampling ? calls.tree.extra_of(node) : nullptr;
    // A sample stands for calls that have no fences.
    const Ticks sample = duration - std::min<Ticks>(duration, cost_of_fences(frame) / format::kOverheadPerTick);
    const uint32_t gap = extra != nullptr ? calls.sampler.review(node, *extra, sample, is_tiny(frame, duration)) : 0;
    if (gap != 0) {
      node.exit_rule = ExitRule::untimed_for(gap).with_fences(is_fenced);
      return 1 + gap;
    }
    end = std::min(end, g_clock.ticks_in_microseconds(1));
  }
  const bool can_be_fast = end > node.min && node.buckets != 0;
  node.exit_rule = (can_be_fast ? ExitRule::fast_between(node.min, end) : ExitRule())
                       .with_fences(is_fenced)
                       .watching_nesting(frame.function->is_recursive);
  return 1;
}

void time_callers_if_slow(ThreadCalls& calls, ShadowFrame& frame, Ticks start, Ticks duration) {
  if (is_tiny(frame, duration)) return;
  for (ShadowFrame* caller = &frame - 1; caller->node->start == format::kOpenUntimed; --caller) {
    if (is_going_untimed(*caller)) time_from_now_on(calls, *caller, start);
  }
}

void time_from_now_on(ThreadCalls& calls, ShadowFrame& frame, Ticks start) {
  frame.node->start = start;
  frame.in_callees = frame.overhead = frame.timeable = 0;
  TimingSampler::wake(*frame.node, *calls.tree.extra_of(*frame.node));
}

}  // namespace hperf::agent
