#include "agent/heap/block_table.h"

#include <sys/single_threaded.h>

#include <algorithm>

#include "agent/base/memory.h"

namespace hperf {
namespace {

constexpr size_t kSmallestShard = 256;
// Small shards stay under half full, for speed. Large ones stay between 54% and 75%, for at most 30 bytes a block.
constexpr size_t kLargeShard = 8192;

// Until all shards together have this many entries, none shrinks: many programs fill and empty the heap in turns.
constexpr size_t kEntriesWorthShrinking = 512 * 1024;

size_t total_capacity;

}  // namespace

uint32_t BlockTable::Shard::home_of(BlockKey key) const {
  return (key * 0x9e3779b97f4a7c1 >> 28 & UINT32_MAX) * capacity >> 32;
}

BlockTable::Entry& BlockTable::Shard::slot_for(BlockKey key) const {
  uint32_t index = home_of(key);
  while (entries[index].site != 0 && entries[index].key() != key) index = after(index);
  return entries[index];
}

[[gnu::noinline]] bool BlockTable::Shard::resize(size_t wanted) {
  wanted = round_up(std::max(wanted, kSmallestShard), kSmallestShard);
  Entry* const larger = wanted <= UINT32_MAX ? allocate_array<Entry>(wanted) : nullptr;
  if (larger == nullptr) return false;
  Entry* const old = entries;
  const size_t old_capacity = capacity;
  atomic_add(total_capacity, wanted - old_capacity);
  entries = larger;
  capacity = wanted;
  most = wanted < kLargeShard ? wanted / 2 : wanted / 4 * 3;
  for (size_t index = 0; index < old_capacity; ++index) {
    if (old[index].site != 0) slot_for(old[index].key()) = old[index];
  }
  release_array(old, old_capacity);
  return true;
}

inline bool BlockTable::Shard::insert(BlockKey key, Block block, Block& replaced) {
  if (size >= most && !resize(capacity < kLargeShard ? 2 * capacity : size_t{capacity} * 11 / 8)) return false;
  Entry& entry = slot_for(key);
  replaced = entry.block();
  size += entry.site == 0;
  entry = {key | block.size >> 32 << kKeyBits, static_cast<uint32_t>(block.size), block.site};
  return true;
}

inline Block BlockTable::Shard::take(BlockKey key) {
  if (size == 0) return {};
  auto hole = static_cast<uint32_t>(&slot_for(key) - entries);
  const Block block = entries[hole].block();
  if (block.site == 0) return {};
  // Later entries move back over the hole, so that no tombstones pile up.
  for (uint32_t index = after(hole); entries[index].site != 0; index = after(index)) {
    const uint32_t home = home_of(entries[index].key());
    if (index - home < index - hole) continue;  // distances round the ring keep their order in unsigned arithmetic
    entries[hole] = entries[index];
    hole = index;
  }
  entries[hole] = {};
  if (--size < capacity / 16 && capacity > kLargeShard && load_relaxed(total_capacity) > kEntriesWorthShrinking) {
    resize(size_t{size} * 4);
  }
  return block;
}

bool BlockTable::insert(BlockKey key, Block block, Block& replaced) {
  Shard& shard = shard_for(key);
  if (__libc_single_threaded != 0) return shard.insert(key, block, replaced);
  const Locked locked(shard.lock);
  return locked && shard.insert(key, block, replaced);
}

Block BlockTable::take(BlockKey key) {
  Shard& shard = shard_for(key);
  if (__libc_single_threaded != 0) return shard.take(key);
  const Locked locked(shard.lock);
  return locked ? shard.take(key) : Block{};
}

void BlockTable::forget_all() {
  total_capacity = 0;
  for (Shard& shard : shards_) {
    if (shard.entries == nullptr && !shard.lock.is_held()) continue;
    if (!shard.lock.is_held()) release_array(shard.entries, shard.capacity);
    shard = {};
  }
}

}  // namespace hperf
