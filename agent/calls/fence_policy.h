// Which paths have fences around their calls' two readings of the clock.
//
// The processor reads the clock while earlier instructions are under way. So without fences a call of 100 ns seems a
// quarter shorter, and one that ends with a cache miss leaves all of that time to a later call. Fences cost more than
// the rest of the hooks, and so are for paths whose calls are long enough to be timed.
//
// Only a call with fences can show that. So a path's first calls have them on trial, and some more at each review.
#pragma once

#include "agent/calls/hook_state.h"

namespace hperf::agent {

// Of a path's timed calls, one in this many leaves the fast path for choose_fences to see.
inline constexpr uint64_t kCallsBetweenFenceReviews = 1024;

enum class Fences : uint8_t {
  kOff,
  kOnTrial,  // for the next call, which must end on the slow path
  kOn,
};

// Ask as a timed call ends on the slow path.
Fences choose_fences(const ShadowFrame& frame, format::Ticks duration);

// What a call's own fences added to its duration, and to its overhead.
inline format::Overhead cost_of_fences(const format::Node& node) {
  return node.exit_rule.has_fences() ? g_costs.fences_inside : 0;
}

}  // namespace hperf::agent
