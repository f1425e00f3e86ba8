#include "agent/calls/sampler.h"

#include <algorithm>

namespace hperf {
namespace {

// A path is sampled after this many tiny calls in a row. Each slow call doubles the proof, so a path with a heavy
// tail, whose mean samples would miss, ends up always timed.
constexpr uint32_t kFirstProof = 32;
constexpr uint32_t kLongestProof = 1 << 16;
constexpr uint32_t kMeanGap = 64;

}  // namespace

// Random, so that it cannot fall in step with the program's own loops.
uint32_t Sampler::next_gap() {
  noise_ = noise_ * 6364136223846793005 + 1442695040888963407;
  return 1 + (noise_ >> 33) % (2 * kMeanGap - 1);
}

uint64_t Sampler::after_timed_call(format::Node& node, format::NodeExtra& extra, format::Ticks duration, bool tiny) {
  extra.streak_needed = std::max(extra.streak_needed, kFirstProof);
  const bool was_sampling = extra.tiny_streak >= extra.streak_needed;
  ++extra.timed_calls;
  if (!tiny) {
    if (extra.tiny_streak > 0) wake(node, extra);
    return 1;
  }
  if (!was_sampling && ++extra.tiny_streak < extra.streak_needed) return 1;

  if ((node.flags & format::kSampled) == 0) extra.timed_calls = node.calls;
  extra.sample_ticks += duration;
  ++extra.samples;
  node.flags |= format::kSampled;
  const uint32_t gap = next_gap();
  node.window = -gap;
  return 1 + gap;
}

void Sampler::wake(format::Node& node, format::NodeExtra& extra) {
  extra.tiny_streak = 0;
  extra.streak_needed = std::min(2 * extra.streak_needed, kLongestProof);
  node.window = 0;
}

}  // namespace hperf
