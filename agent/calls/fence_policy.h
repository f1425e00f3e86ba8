// Which paths have fences around their calls' two readings of the clock.
//
// The processor reads the clock while earlier instructions are under way. So without fences a call of 100 ns seems a
// quarter shorter, and one that ends with a cache miss leaves all of that time to a later call. Fences cost more than
// the rest of the hooks, and so are for paths whose calls are long enough to be timed.
//
// Only a call with fences can show that. So a path has them on trial from its second call to its fourth, and for a few
// calls after each review. The samples of fast timing always have them.
#pragma once

#include "agent/calls/hook_state.h"

namespace hperf::agent {

// Of a path's calls, one in this many leaves the fast path for choose_fences to see.
inline constexpr uint64_t kCallsBetweenFenceReviews = 1024;

enum class Fences : uint8_t {
  kOff,
  kOnTrial,  // for the next call, which must end on the slow path
  kOn,
};

// Ask as a timed call ends on the slow path.
Fences choose_fences(const ShadowFrame& frame, format::Ticks duration);

// What a call's own fences added to its duration, and to its overhead. One that began on the slow path had none.
inline format::Overhead cost_of_fences(const ShadowFrame& frame) {
  return frame.node->exit_rule.has_fences() && frame.overhead >= g_costs.fences_inside ? g_costs.fences_inside : 0;
}

}  // namespace hperf::agent
