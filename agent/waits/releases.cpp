#include "agent/waits/releases.h"

#include <algorithm>

#include "agent/base/brief_lock.h"

namespace hperf::agent {
namespace {

using format::Ticks;

struct alignas(64) ReleaseSlot {
  BriefLock lock;
  uint32_t count;
  Ticks awaited_since;
  Hold holds[kHoldsPerSlot];  // the oldest first
};

constinit ReleaseSlot release_slots[size_t{1} << kReleaseSlotBits] = {};
bool has_any_slot_been_used;

void drop_least_telling(ReleaseSlot& slot, Ticks now) {
  const auto age = [now](const Hold& hold) { return __uint128_t{now - std::min(now, hold.end)}; };
  Hold* least = std::min_element(slot.holds, slot.holds + slot.count, [&](const Hold& a, const Hold& b) {
    return (a.end - a.start) * age(b) < (b.end - b.start) * age(a);
  });
  std::copy(least + 1, slot.holds + slot.count--, least);
}

}  // namespace

void add_waiter(uintptr_t object, Ticks now) {
  const size_t index = release_slot_of(object);
  if (!load_relaxed(has_any_slot_been_used)) store_relaxed(has_any_slot_been_used, true);
  if (load_relaxed(g_waiter_counts[index]) == 0) store_relaxed(release_slots[index].awaited_since, now);
  atomic_add(g_waiter_counts[index], 1);
}

void remove_waiter(uintptr_t object) { atomic_add(g_waiter_counts[release_slot_of(object)], -1); }

void add_release(uintptr_t object, format::Ref place, uint32_t tid, Ticks now) {
  ReleaseSlot& slot = release_slots[release_slot_of(object)];
  const Locked locked(slot.lock, Patience::kMicroseconds);
  if (!locked) return;
  Ticks start = load_relaxed(slot.awaited_since);
  if (slot.count != 0 && slot.holds[slot.count - 1].end < start) slot.count = 0;
  for (Hold* last = slot.holds + slot.count; last-- != slot.holds;) {
    if (last->object != object) continue;
    if (last->place == place && last + 1 == slot.holds + slot.count) {
      last->end = std::max(last->end, now);
      last->tid = tid;
      return;
    }
    start = last->end;
    break;
  }
  if (slot.count == kHoldsPerSlot) drop_least_telling(slot, now);
  slot.holds[slot.count++] = {object, std::min(start, now), now, place, tid};
}

std::span<Hold> holds_since(uintptr_t object, Ticks since, std::span<Hold, kHoldsPerSlot> room) {
  ReleaseSlot& slot = release_slots[release_slot_of(object)];
  const Locked locked(slot.lock, Patience::kMicroseconds);
  size_t count = 0;
  for (const Hold& hold : std::span(slot.holds, locked ? slot.count : 0)) {
    if (hold.object != object || hold.end <= since) continue;
    room[count] = hold;
    room[count++].start = std::max(hold.start, since);
  }
  return room.first(count);
}

// Pages that were never used stay untouched.
void forget_releases() {
  if (!has_any_slot_been_used) return;
  std::ranges::fill(g_waiter_counts, 0);
  for (ReleaseSlot& slot : release_slots) {
    if (slot.count != 0 || slot.lock.is_held()) slot = {};
  }
}

}  // namespace hperf::agent
