#include "agent/heap/block_table.h"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>

#include "agent/base/memory.h"
#include "agent/base/own_mappings.h"
#include "agent/base/single_threaded.h"

namespace hperf::agent {
namespace {

// Sizes are in groups.
constexpr size_t kSmallestShard = 32;
// Small shards stay under 3 entries a group, for speed. Large ones have 4.4 to 6, for at most 30 bytes a block.
constexpr size_t kLargeShard = 2048;
// Until all shards together are this large, none shrinks: many programs fill and empty the heap in turns.
constexpr size_t kWorthShrinking = size_t{64} * 1024;

// More than a region has slots, so that filling it once does not make it busy.
constexpr uint64_t kInsertionsUntilBusy = BusyRegion::kSlots * 5 / 4;
constexpr uint32_t kMostBusyRegions = 32;  // of half a megabyte each

size_t total_groups;
uint32_t busy_regions;

constexpr uint64_t kEachTag = 0x01010101010101;
constexpr uint64_t kInUse = 0x80;

// Allocators hand out evenly spaced addresses, which this spreads evenly.
uint64_t hash_of(BlockKey key) { return std::rotr(key, 4) * kOddFactor; }
uint64_t tag_of(uint64_t hash) { return (hash >> 32 & 0x7f) | kInUse; }

// These set the top bit of each byte that is meant.
uint64_t empty_tags(uint64_t tags) { return ~tags & kEachTag * kInUse; }
// A borrow may mark a further entry that is in use, but its key then tells.
uint64_t equal_tags(uint64_t tags, uint64_t tag) {
  return ((tags ^ kEachTag * tag) - kEachTag) & tags & kEachTag * kInUse;
}
uint32_t first_of(uint64_t marks) { return std::countr_zero(marks) / 8; }

}  // namespace

[[gnu::always_inline]] inline BlockTable::Place BlockTable::Shard::find(BlockKey key) const {
  const uint64_t hash = hash_of(key);
  Group* const home = home_of(hash);
  Group* group = home;
  do {
    for (uint64_t marks = equal_tags(group->tags, tag_of(hash)); marks != 0; marks &= marks - 1) {
      if (group->entries[first_of(marks)].key() == key) return {group, first_of(marks)};
    }
  } while (group->passed != 0 && (group = after(group)) != home);
  return {};
}

[[gnu::always_inline]] inline void BlockTable::Shard::add(BlockKey key, const Entry& entry) {
  const uint64_t hash = hash_of(key);
  Group* group = home_of(hash);
  for (; empty_tags(group->tags) == 0; group = after(group)) ++group->passed;
  const uint32_t index = first_of(empty_tags(group->tags));
  group->entries[index] = entry;
  compiler_barrier();  // a fatal signal may come between, and have the table searched
  group->tags |= tag_of(hash) << index * 8;
}

[[gnu::noinline]] bool BlockTable::Shard::resize(size_t wanted_groups) {
  const size_t count = round_up(std::max(wanted_groups, kSmallestShard), kSmallestShard);
  // The table counts double, which leaves the recording half of the agent's share of the address space.
  const bool may_grow = count < group_count || fits_own_share(2 * count * sizeof(Group) + mapped_bytes());
  Group* const fresh = may_grow && count <= UINT32_MAX / Group::kEntries ? allocate_array<Group>(count) : nullptr;
  if (fresh == nullptr) return false;
  const std::span old(groups, group_count);
  atomic_add(total_groups, count - old.size());
  groups = fresh;
  group_count = count;
  most = count * (count < kLargeShard ? 3 : 6);
  for (const Group& group : old) {
    for (uint64_t marks = group.tags & kEachTag * kInUse; marks != 0; marks &= marks - 1) {
      const Entry& entry = group.entries[first_of(marks)];
      add(entry.key(), entry);
    }
  }
  release_array(old.data(), old.size());
  return true;
}

[[gnu::always_inline]] inline Block BlockTable::Shard::remove(Place place) {
  const auto [group, index] = place;
  const Entry& entry = group->entries[index];
  group->tags &= ~(uint64_t{0xff} << index * 8);
  for (Group* full = home_of(hash_of(entry.key())); full != group; full = after(full)) --full->passed;
  --size;
  return entry.block();
}

// Its slots stay for good, since no lock tells who is using them. So it is not for a process that is short of memory.
[[gnu::noinline]] void BlockTable::Shard::make_busy(BlockKey key) {
  if (system_calls_forbidden() || has_address_space_limit() || atomic_add(busy_regions, 1) > kMostBusyRegions) return;
  const BusyRegion region(key, allocate_array<BusyRegion::Slot>(BusyRegion::kSlots));
  if (region.slots() == nullptr) return;
  for (Group& group : std::span(groups, group_count)) {
    for (uint64_t marks = group.tags & kEachTag * kInUse; marks != 0; marks &= marks - 1) {
      const Entry entry = group.entries[first_of(marks)];
      if (region.takes(entry.key(), entry.block())) region.exchange(entry.key(), remove({&group, first_of(marks)}));
    }
  }
  busy.publish(region);
}

// The region may have become busy while this thread waited for the lock.
[[gnu::always_inline]] inline bool BlockTable::Shard::insert(BlockKey key, Block block, Block& replaced) {
  if (++insertions == kInsertionsUntilBusy) make_busy(key);
  if (busy.takes(key, block)) [[unlikely]] {
    replaced = busy.exchange(key, block);
    return true;
  }
  if (size >= most && !resize(group_count < kLargeShard ? 2 * group_count : size_t{group_count} * 11 / 8)) return false;
  const Entry entry{key | block.size >> 32 << kKeyBits, static_cast<uint32_t>(block.size), block.site};
  if (const auto [group, index] = find(key); group != nullptr) [[unlikely]] {
    replaced = std::exchange(group->entries[index], entry).block();
    return true;
  }
  replaced = {};
  add(key, entry);
  ++size;
  return true;
}

[[gnu::always_inline]] inline Block BlockTable::Shard::take(BlockKey key) {
  const Place place = size == 0 ? Place{} : find(key);
  if (place.group == nullptr) return take_if_busy(key);
  const Block block = remove(place);
  if (size < group_count / 2 && group_count > kLargeShard && load_relaxed(total_groups) > kWorthShrinking) {
    resize(size / 2);
  }
  return block;
}

bool BlockTable::insert_hashed(Shard& shard, BlockKey key, Block block, Block& replaced) {
  if (is_single_threaded()) return shard.insert(key, block, replaced);
  const Locked locked(shard.lock);
  return locked && shard.insert(key, block, replaced);
}

Block BlockTable::take_hashed(Shard& shard, BlockKey key) {
  if (is_single_threaded()) return shard.take(key);
  const Locked locked(shard.lock);
  return locked ? shard.take(key) : Block{};
}

Block BlockTable::find(BlockKey key) {
  Shard& shard = shard_for(key);
  const Locked locked(shard.lock);
  const Place place = locked && shard.groups != nullptr ? shard.find(key) : Place{};
  if (place.group != nullptr) return place.group->entries[place.index].block();
  return shard.busy.covers(key) ? shard.busy.find(key) : Block{};
}

void BlockTable::forget_all() {
  total_groups = busy_regions = 0;
  for (Shard& shard : shards_) {
    if (shard.insertions == 0 && !shard.lock.is_held()) continue;
    if (shard.busy.slots() != nullptr) release_array(shard.busy.slots(), BusyRegion::kSlots);
    if (!shard.lock.is_held()) release_array(shard.groups, shard.group_count);
    shard = {};
  }
}

void BlockTable::release_all() {
  for (Shard& shard : shards_) {
    const Locked locked(shard.lock);
    if (!locked) continue;
    release_array(std::exchange(shard.groups, nullptr), shard.group_count);
    atomic_add(total_groups, -size_t{shard.group_count});
    shard.group_count = shard.size = shard.most = 0;
  }
}

size_t BlockTable::mapped_bytes() { return load_relaxed(total_groups) * sizeof(Group); }

}  // namespace hperf::agent
