#include "agent/calls/sampler.h"

#include <algorithm>

#include "agent/recording/recording_clock.h"

namespace hperf {
namespace {

// A path is sampled after this many tiny calls in a row.
constexpr uint32_t kProof = 32;
// Before that, tiny calls must outweigh each slow one so many times. A path with a heavy tail, which samples would
// miss, is then always timed, and an interrupt delays sampling only briefly.
constexpr uint64_t kDebtPerSlowTick = 8;
constexpr uint64_t kLargestDebtMicroseconds = 20'000;
constexpr uint32_t kMeanGap = 64;

}  // namespace

// Random, so that it cannot fall in step with the program's own loops.
uint32_t Sampler::next_gap() {
  noise_ = noise_ * 6364136223846793005 + 1442695040888963407;
  return 1 + (noise_ >> 33) % (2 * kMeanGap - 1);
}

uint64_t Sampler::after_timed_call(format::Node& node, format::NodeExtra& extra, format::Ticks duration, bool tiny) {
  ++extra.timed_calls;
  if (!tiny) {
    wake(node, extra);
    extra.debt = std::min(extra.debt + kDebtPerSlowTick * duration, g_clock.ticks_in_microseconds(kLargestDebtMicroseconds));
    return 1;
  }
  extra.debt -= std::min<uint64_t>(extra.debt, duration + 1);
  if (extra.debt > 0 || (extra.tiny_streak < kProof && ++extra.tiny_streak < kProof)) return 1;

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
  node.window = 0;
}

}  // namespace hperf
