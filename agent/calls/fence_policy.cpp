#include "agent/calls/fence_policy.h"

#include <algorithm>

#include "agent/calls/latency_slots.h"
#include "agent/recording/recording.h"

namespace hperf::agent {
namespace {

using format::kOverheadPerTick;
using format::Overhead;

// A path's first calls meet cold caches, so they count towards its mean and not its score.
constexpr uint64_t kLastEarlyTrial = 4;

// A sequential test: each call under review adds to the path's score by how far it lies above the least time, or takes
// from it. Trials go on until the score reaches either end.
constexpr int kPointsPerLeastTime = 8;
constexpr int kStartingScore = 2 * kPointsPerLeastTime;
constexpr int kMostPointsPerCall = 6 * kPointsPerLeastTime;
constexpr int kFullScore = 16 * kPointsPerLeastTime;
constexpr uint64_t kMostTrials = 32;

// How long the call must take, without fences, for its corrected time to exceed its callees' hooks by `margin`.
Overhead least_duration(const ShadowFrame& frame, Overhead margin) {
  return margin + 2 * (frame.overhead - cost_of_fences(frame)) + g_costs.inside;
}

// It leaves out the longest call, which may have been interrupted. The bar is low, so that a path which is billed for
// its caller's cache misses gets fences before it seems long enough to be timed.
bool has_long_mean(const ShadowFrame& frame) {
  const format::Node& node = *frame.node;
  const format::Ticks least = least_duration(frame, g_costs.shortest_timeable * 3 / 4) / kOverheadPerTick;
  if ((node.flags & format::kPartlyTimed) != 0) {
    const format::NodeExtra& extra = *record_at<format::NodeExtra>(node.extra);
    return extra.sample_ticks > least * extra.timed_samples;
  }
  // Earlier fences must not be the reason for later ones.
  const format::Ticks in_fences =
      std::clamp<Overhead>(node.agent_time, 0, node.calls * g_costs.fences_inside) / kOverheadPerTick;
  return node.total + least > node.max + least * node.calls + in_fences;
}

void add_to_score(const ShadowFrame& frame, format::Ticks duration) {
  format::Node& node = *frame.node;
  const Overhead least = least_duration(frame, g_costs.shortest_timeable);
  const Overhead excess = static_cast<Overhead>(duration * kOverheadPerTick) - cost_of_fences(frame) - least;
  const Overhead points =
      std::min<Overhead>(excess * kPointsPerLeastTime / g_costs.shortest_timeable, kMostPointsPerCall);
  node.fence_score = static_cast<uint8_t>(std::clamp<Overhead>(node.fence_score + points, 0, kFullScore));
}

}  // namespace

Fences choose_fences(const ShadowFrame& frame, format::Ticks duration) {
  if (tls.mode >= kAlwaysSlow || g_costs.shortest_timeable == 0) return Fences::kOff;  // only the fast path has them
  format::Node& node = *frame.node;
  if (node.calls < kLastEarlyTrial) return Fences::kOnTrial;
  const bool had_fences = node.exit_rule.has_fences();
  const bool is_reviewed = node.calls >= kCallsBetweenFenceReviews;
  const uint64_t since_review = node.calls % kCallsBetweenFenceReviews;
  // A long call among short ones says nothing of the others.
  const bool is_outlier = duration >= kEndOfShortBuckets && node.min < kEndOfShortBuckets;
  if (is_outlier && since_review != 0) return had_fences ? Fences::kOn : Fences::kOff;
  // A caller's mean holds hooks whose number differs from call to call, so reviews judge it better.
  if ((!is_reviewed || node.first_child == &g_no_node) && has_long_mean(frame)) return Fences::kOn;

  if (is_reviewed && since_review < kMostTrials) {
    if (had_fences && !is_outlier) {
      add_to_score(frame, duration);
    } else if (since_review == 0) {
      node.fence_score = kStartingScore;
    }
    if (node.fence_score > 0 && node.fence_score < kFullScore) return Fences::kOnTrial;
  }
  return node.fence_score > 0 ? Fences::kOn : Fences::kOff;
}

}  // namespace hperf::agent
