// Which of a path's next calls may end on the fast path, and which go untimed. Ask as a timed call ends on the slow
// one.
#pragma once

#include "agent/calls/thread_calls.h"

namespace hperf::agent {

// Sets the node's rule. Returns how many calls this one stands for.
uint64_t choose_exit_rule(ThreadCalls& calls, const ShadowFrame& frame, format::Ticks duration);

// With fast timing: a slow call shows that its untimed callers are slow too. They began no later than it did.
void time_callers_if_slow(ThreadCalls& calls, ShadowFrame& frame, format::Ticks start, format::Ticks duration);

void time_from_now_on(ThreadCalls& calls, ShadowFrame& frame, format::Ticks start);

// For its turn, and not because a filter excludes it.
inline bool is_going_untimed(const ShadowFrame& frame) {
  return frame.node->start == format::kOpenUntimed && (frame.node->flags & format::kExcluded) == 0;
}

}  // namespace hperf::agent
