#include "agent/calls/exit_policy.h"

#include <algorithm>

#include "agent/calls/fence_policy.h"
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

}  // namespace

uint64_t choose_exit_rule(ThreadCalls& calls, const ShadowFrame& frame, Ticks duration) {
  format::Node& node = *frame.node;
  const Fences fences = choose_fences(frame, duration);
  Ticks end = std::min({node.max + 1, calls.events.shortest_call(), kEndOfShortBuckets});
  // While the timeline has room for every call, every call is timed.
  if (has_fast_timing() && calls.events.drops_calls() && !frame.has(kScopeFrame) && !frame.function->is_recursive) {
    format::NodeExtra* extra = node.calls >= kCallsBeforeSampling ? calls.tree.extra_of(node) : nullptr;
    // A sample stands for calls that have no fences.
    const Ticks sample = duration - std::min<Ticks>(duration, cost_of_fences(frame) / format::kOverheadPerTick);
    const uint32_t gap = extra != nullptr ? calls.sampler.review(node, *extra, sample, is_tiny(frame, duration)) : 0;
    if (gap != 0) {
      node.exit_rule = ExitRule::untimed_for(gap).with_fences(tls.mode < kAlwaysSlow);  // one call in many pays
      return 1 + gap;
    }
    end = std::min(end, g_clock.ticks_in_microseconds(1));
  }
  const bool can_be_fast = end > node.min && node.buckets != 0 && fences != Fences::kOnTrial;
  node.exit_rule = (can_be_fast ? ExitRule::fast_between(node.min, end) : ExitRule())
                       .with_fences(fences != Fences::kOff)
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
