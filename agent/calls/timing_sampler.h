// HPERF_TIMING=fast: decides which calls of a path are timed.
#pragma once

#include "agent/calls/shadow_frame.h"

namespace hperf::agent {

// Of the timed calls of a path, one in this many leaves the fast path for the sampler to see.
inline constexpr uint64_t kCallsBetweenReviews = 64;

class TimingSampler {
 public:
  // Call when a timed call has ended off the fast path. Returns how many of the next calls go untimed.
  uint32_t review(format::Node& node, format::NodeExtra& extra, format::Ticks duration, bool tiny);
  // The node's open call was not being timed, and has turned out to be slow.
  static void wake(format::Node& node, format::NodeExtra& extra);

 private:
  uint32_t next_gap();

  uint64_t noise_ = 1;
};

}  // namespace hperf::agent
