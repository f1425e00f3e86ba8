// The live blocks, by address. Each megabyte of addresses belongs to one of many shards, and allocators keep threads in
// separate regions, so threads seldom meet at a shard. A shard is a hash table that grows and shrinks with its
// blocks. One that is used very often hands a megabyte over to a BusyRegion.
//
// Invariants
//   - A block is entered after the allocator has given it out, and taken out before the allocator gets it back. So no
//     two threads ever hold the same address.
//   - An entry's site stays in place for as long as the entry exists: see format::KeptSite.
//   - A shard's hash table changes under its lock, or while the process has one thread.
#pragma once

#include <cstdint>
#include <span>

#include "agent/base/brief_lock.h"
#include "agent/base/id_map.h"
#include "agent/heap/busy_region.h"

namespace hperf::agent {

class BlockTable {
 public:
  // False for want of memory. `replaced` is a block of that address whose free was never seen.
  [[gnu::always_inline]] bool insert(BlockKey key, Block block, Block& replaced) {
    Shard& shard = shard_for(key);
    if (!shard.busy.takes(key, block)) return insert_hashed(shard, key, block, replaced);
    replaced = shard.busy.exchange(key, block);
    return true;
  }

  [[gnu::always_inline]] Block take(BlockKey key) {
    Shard& shard = shard_for(key);
    const Block block = shard.take_if_busy(key);
    return block.site != 0 ? block : take_hashed(shard, key);
  }

  Block find(BlockKey key);
  // For a forked child, whose figures leave out what it inherited.
  void forget_all();
  // While other threads run.
  void release_all();
  // Of the hash tables, which is what `release_all` frees.
  static size_t mapped_bytes();

  // Calls `visit(key, block)` for each. No other thread may run. False if a change was cut short, and blocks are
  // missing.
  template <class Visit>
  bool for_each(Visit visit) const {
    for (const Shard& shard : shards_) {
      shard.busy.for_each(visit);
      uint32_t found = 0;
      for (const Group& group : std::span(shard.groups, shard.group_count)) {
        for (uint64_t tags = group.tags, index = 0; tags != 0; tags >>= 8, ++index) {
          if ((tags & 0xff) == 0) continue;
          visit(group.entries[index].key(), group.entries[index].block());
          ++found;
        }
      }
      if (found + 1 < shard.size) return false;
    }
    return true;
  }

 private:
  static constexpr int kShardBits = 10;
  static constexpr int kKeyBits = 49;

  struct Entry {
    uint64_t key_and_high_size;
    uint32_t low_size;
    format::Ref site;

    BlockKey key() const { return key_and_high_size & ((uint64_t{1} << kKeyBits) - 1); }
    Block block() const { return {key_and_high_size >> kKeyBits << 32 | low_size, site}; }
  };

  // One word tells which entry to look at, so a search seldom takes a branch that the processor cannot foresee.
  struct alignas(64) Group {
    static constexpr uint32_t kEntries = 7;

    uint64_t tags;    // a byte for each entry: 0 if it is empty, else a part of its key's hash
    uint64_t passed;  // how many entries lie further on because this group was full
    Entry entries[kEntries];
  };

  struct Place {
    Group* group = nullptr;
    uint32_t index = 0;
  };

  struct alignas(64) Shard {
    BriefLock lock;
    uint32_t group_count;
    uint32_t size;
    uint32_t most;  // the size at which it grows
    Group* groups;
    uint64_t insertions;
    BusyRegion busy;

    [[gnu::always_inline]] Block take_if_busy(BlockKey key) const {
      return busy.covers(key) ? busy.exchange(key, {}) : Block{};
    }
    void make_busy(BlockKey key);

    Group* home_of(uint64_t hash) const { return groups + ((hash >> 32) * group_count >> 32); }
    Group* after(Group* group) const { return group + 1 == groups + group_count ? groups : group + 1; }
    Place find(BlockKey key) const;
    void add(BlockKey key, const Entry& entry);
    Block remove(Place place);
    bool resize(size_t wanted_groups);
    bool insert(BlockKey key, Block block, Block& replaced);
    Block take(BlockKey key);
  };

  static bool insert_hashed(Shard& shard, BlockKey key, Block block, Block& replaced);
  static Block take_hashed(Shard& shard, BlockKey key);
  Shard& shard_for(BlockKey key) { return shards_[(key >> BusyRegion::kBits) * kOddFactor >> (64 - kShardBits)]; }

  Shard shards_[size_t{1} << kShardBits] = {};
};

inline BlockTable g_blocks;

}  // namespace hperf::agent
