// The live blocks, by address. Each megabyte of addresses belongs to one of many shards, and allocators keep threads in
// separate regions, so threads seldom meet at a shard. A shard grows and shrinks with its blocks.
#pragma once

#include <cstdint>

#include "agent/base/brief_lock.h"
#include "agent/format/units.h"

namespace hperf {

struct Block {
  uint64_t size = 0;
  format::Ref site = 0;  // none: there is no such block
};

// An address and who gave it out: a pool's first block may share its address with the pool itself.
using BlockKey = uint64_t;
inline BlockKey block_key(const void* address, bool from_pool) {
  return format::address_of(reinterpret_cast<uintptr_t>(address)) | uint64_t{from_pool} << 48;
}

class BlockTable {
 public:
  // False for want of memory. `replaced` is a block of that address whose free was never seen.
  bool insert(BlockKey key, Block block, Block& replaced);
  Block take(BlockKey key);
  // For a forked child, whose figures leave out what it inherited.
  void forget_all();

 private:
  static constexpr int kShardBits = 10;
  static constexpr int kKeyBits = 49;

  // 0 is an empty slot.
  struct Entry {
    uint64_t key_and_high_size;
    uint32_t low_size;
    format::Ref site;

    BlockKey key() const { return key_and_high_size & ((uint64_t{1} << kKeyBits) - 1); }
    Block block() const { return {key_and_high_size >> kKeyBits << 32 | low_size, site}; }
  };

  struct alignas(64) Shard {
    BriefLock lock;
    uint32_t capacity;
    uint32_t size;
    uint32_t most;  // the size at which it grows
    Entry* entries;

    uint32_t home_of(BlockKey key) const;
    uint32_t after(uint32_t index) const { return index + 1 == capacity ? 0 : index + 1; }
    Entry& slot_for(BlockKey key) const;
    bool resize(size_t wanted);
    bool insert(BlockKey key, Block block, Block& replaced);
    Block take(BlockKey key);
  };

  Shard& shard_for(BlockKey key) { return shards_[(key >> 20) * 0x9e3779b97f4a7c15 >> (64 - kShardBits)]; }

  Shard shards_[size_t{1} << kShardBits] = {};
};

inline BlockTable g_blocks;

}  // namespace hperf
