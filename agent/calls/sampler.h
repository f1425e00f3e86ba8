// HPERF_TIMING=fast: decides which calls of a path are timed.
#pragma once

#include "agent/calls/frame.h"

namespace hperf {

class Sampler {
 public:
  // Call after each timed call of the node has ended. Sets the node's window, and returns how many calls this one
  // stands for.
  uint64_t after_timed_call(format::Node& node, format::NodeExtra& extra, format::Ticks duration, bool tiny);
  // The node's open call was not being timed, and has turned out to be slow.
  static void wake(format::Node& node, format::NodeExtra& extra);

 private:
  uint32_t next_gap();

  uint64_t noise_ = 1;
};

}  // namespace hperf
