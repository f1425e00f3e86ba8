#include "agent/calls/timing_sampler.h"

#include <algorithm>

#include "agent/recording/recording_clock.h"

namespace hperf::agent {
namespace {

// A path is sampled only once its tiny calls outweigh the slow ones so many times. One with a heavy tail, which samples
// would miss, is then always timed, and an interrupt delays sampling only briefly.
constexpr uint64_t kDebtPerSlowTick = 8;
constexpr uint64_t kLargestDebtMicroseconds = 20'000;
constexpr uint32_t kMeanGap = 64;

}  // namespace

// Random, so that it cannot fall in step with the program's own loops.
uint32_t TimingSampler::next_gap() {
  noise_ = noise_ * 6364136223846793005 + 1442695040888963407;
  return 1 + (noise_ >> 33) % (2 * kMeanGap - 1);
}

uint32_t TimingSampler::review(format::Node& node, format::NodeExtra& extra, format::Ticks duration, bool tiny) {
  if (!tiny) {
    const format::Ticks owed = std::max(extra.sampled_from + duration, node.total) - node.total;
    extra.sampled_from = node.total + std::min(owed + kDebtPerSlowTick * duration,
                                               g_clock.ticks_in_microseconds(kLargestDebtMicroseconds));
    return 0;
  }
  // A call that is here for being the shortest or the longest would be no fair sample.
  const bool in_turn =
      node.calls % kCallsBetweenReviews == 0 || (node.exit_rule.is_never_fast() && extra.timed_samples > 0);
  if (!in_turn || node.total < extra.sampled_from) return 0;
  extra.sample_ticks += duration;
  ++extra.timed_samples;
  node.flags |= format::kPartlyTimed;
  const uint32_t gap = next_gap();
  extra.untimed_calls += gap;
  return gap;
}

void TimingSampler::wake(format::Node& node, format::NodeExtra& extra) {
  extra.untimed_calls -= std::min<uint64_t>(extra.untimed_calls, node.exit_rule.untimed_calls_left() + 1);
  node.exit_rule = {};
}

}  // namespace hperf::agent
