#include "agent/calls/sampler.h"

#include <algorithm>

#include "agent/recording/recording_clock.h"

namespace hperf {
namespace {

// A path is sampled only once its tiny calls outweigh the slow ones so many times. One with a heavy tail, which samples
// would miss, is then always timed, and an interrupt delays sampling only briefly.
constexpr uint64_t kDebtPerSlowTick = 8;
constexpr uint64_t kLargestDebtMicroseconds = 20'000;
constexpr uint32_t kMeanGap = 64;

}  // namespace

// Random, so that it cannot fall in step with the program's own loops.
uint32_t Sampler::next_gap() {
  noise_ = noise_ * 6364136223846793005 + 1442695040888963407;
  return 1 + (noise_ >> 33) % (2 * kMeanGap - 1);
}

uint32_t Sampler::review(format::Node& node, format::NodeExtra& extra, format::Ticks duration, bool tiny) {
  if (!tiny) {
    const format::Ticks owed = std::max(extra.sampled_from + duration, node.total) - node.total;
    extra.sampled_from = node.total + std::min(owed + kDebtPerSlowTick * duration,
                                               g_clock.ticks_in_microseconds(kLargestDebtMicroseconds));
    return 0;
  }
  // A call that is here for being the shortest or the longest would be no fair sample.
  const bool in_turn = node.calls % kCallsBetweenReviews == 0 || (span_of(node.window) == 0 && extra.samples > 0);
  if (!in_turn || node.total < extra.sampled_from) return 0;
  extra.sample_ticks += duration;
  ++extra.samples;
  node.flags |= format::kSampled;
  const uint32_t gap = next_gap();
  extra.untimed_calls += gap;
  return gap;
}

void Sampler::wake(format::Node& node, format::NodeExtra& extra) {
  extra.untimed_calls -= std::min<uint64_t>(extra.untimed_calls, format::untimed_in_store(node) + 1);
  node.window = 0;
}

}  // namespace hperf
