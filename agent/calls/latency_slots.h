// How the exit hook's fast path finds a call's latency bucket. A slot is a short bucket's number plus one.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "agent/format/calls.h"

namespace hperf::agent {

// Node::buckets: how many buckets' lengths from the node its function's slots start. 0 if that is too far, and then no
// call of the node ends on the fast path.
inline int32_t distance_to_buckets(const format::Node& node, const format::Function& function) {
  const intptr_t distance = (reinterpret_cast<intptr_t>(&function.no_bucket) - reinterpret_cast<intptr_t>(&node)) /
                            intptr_t{sizeof(format::LatencyBucket)};
  return distance == static_cast<int32_t>(distance) ? static_cast<int32_t>(distance) : 0;
}

[[gnu::always_inline]] inline format::LatencyBucket& bucket_in_slot(format::Node& node, uint32_t slot) {
  return reinterpret_cast<format::LatencyBucket*>(&node)[intptr_t{node.buckets} + slot];
}

[[gnu::always_inline]] inline const format::Function& function_at_slots(format::Node& node) {
  return *reinterpret_cast<const format::Function*>(reinterpret_cast<const char*>(&bucket_in_slot(node, 0)) -
                                                    offsetof(format::Function, no_bucket));
}

inline constexpr format::Ticks kEndOfShortBuckets = format::latency_bucket_start(format::kShortBuckets);

// A table takes fewer instructions than latency_bucket.
inline constexpr auto kSlotOfDuration = [] {
  std::array<uint8_t, kEndOfShortBuckets> slots{};
  for (size_t duration = 0; duration < slots.size(); ++duration) slots[duration] = format::latency_bucket(duration) + 1;
  return slots;
}();

// The same as a DeferredCall, whose overhead is how far the duration lies below the middle of its bucket.
inline constexpr auto kCentredCallOfDuration = [] {
  std::array<uint32_t, kEndOfShortBuckets> words{};
  for (size_t duration = 0; duration < words.size(); ++duration) {
    const uint32_t bucket = format::latency_bucket(duration);
    words[duration] = bucket + 1 + ((format::latency_bucket_middle(bucket) - duration * format::kOverheadPerTick) << 8);
  }
  return words;
}();

[[gnu::always_inline]] inline format::DeferredCall defer_call(format::Ticks duration, format::Overhead overhead) {
  return {kSlotOfDuration[duration] + static_cast<uint32_t>(overhead << 8)};
}

// For a call that is long enough to be timed: see format::LatencyBucket.
[[gnu::always_inline]] inline format::DeferredCall defer_timeable_call(format::Ticks duration,
                                                                       format::Overhead overhead) {
  return {kCentredCallOfDuration[duration] + static_cast<uint32_t>(overhead << 8)};
}

}  // namespace hperf::agent
