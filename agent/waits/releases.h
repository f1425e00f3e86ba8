// How a waiter learns who kept it waiting. It says that it waits for an object. Whoever then unlocks or signals that
// object leaves word of the place in the code, and the waiter reads that when it wakes.
//
// Terms
//   release   One unlock or signal that someone was waiting for.
//   hold      The time from the release before, or from the first waiter's arrival, up to a release. Holds of one place
//             that follow each other are kept as one.
//
// Objects share a fixed number of slots, and a slot keeps only a few holds: those that are longest for their age.
#pragma once

#include <span>

#include "agent/base/atomic.h"
#include "agent/base/id_map.h"
#include "agent/format/units.h"

namespace hperf::agent {

struct Hold {
  uintptr_t object;
  format::Ticks start;
  format::Ticks end;
  format::Ref place;  // CodePlace
  uint32_t tid;
};

inline constexpr size_t kHoldsPerSlot = 12;
inline constexpr int kReleaseSlotBits = 10;
inline uint32_t g_waiter_counts[size_t{1} << kReleaseSlotBits];

[[gnu::always_inline]] inline size_t release_slot_of(uintptr_t object) {
  return object * kOddFactor >> (64 - kReleaseSlotBits);
}

// It may be true for another object's sake.
[[gnu::always_inline]] inline bool may_have_waiters(uintptr_t object) {
  return load_relaxed(g_waiter_counts[release_slot_of(object)]) != 0;
}

void add_waiter(uintptr_t object, format::Ticks now);
void remove_waiter(uintptr_t object);
void add_release(uintptr_t object, format::Ref place, uint32_t tid, format::Ticks now);
// The object's holds since then, cut to that time, in `room`.
std::span<Hold> holds_since(uintptr_t object, format::Ticks since, std::span<Hold, kHoldsPerSlot> room);

// For a forked child.
void forget_releases();

}  // namespace hperf::agent
