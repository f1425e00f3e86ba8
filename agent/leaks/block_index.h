// Blocks in the order of their addresses, to find the one that an address points into. Building it takes linear time:
// the blocks are counted into buckets of addresses, and only the few of each bucket are sorted.
#pragma once

#include "agent/base/id_map.h"
#include "agent/format/units.h"
#include "agent/leaks/scratch.h"

namespace hperf::agent {

class IndexedBlock {
 public:
  IndexedBlock(AddressRange range, format::Ref site)
      : start_and_high_size_(range.start << 16 | range.size >> 32), low_size_(range.size), site_(site) {}

  uintptr_t start() const { return start_and_high_size_ >> 16; }
  AddressRange range() const { return {start(), (start_and_high_size_ & 0xffff) << 32 | low_size_}; }
  // Only a block that has not been reached needs its site.
  format::Ref site() const { return site_; }
  bool is_reached() const { return site_ == 0; }
  void set_reached() { site_ = 0; }

 private:
  uint64_t start_and_high_size_;
  uint32_t low_size_;
  format::Ref site_;
};

class BlockIndex {
 public:
  // `for_each(add)` calls `add(block)` for the same blocks each time. False for want of memory.
  template <class ForEach>
  bool build(Scratch& scratch, ForEach for_each) {
    ScratchList<uintptr_t> regions(scratch);
    IdMap<bool> seen;
    bool has_room = true;
    uintptr_t latest = UINTPTR_MAX;
    size_t count = 0;
    for_each([&](const IndexedBlock& block) {
      ++count;
      if (region_of(block.start()) == latest) return;
      latest = region_of(block.start());
      if (seen.find(mix(0, latest))) return;
      has_room &= seen.put(mix(0, latest), true);
      regions.add(latest);
    });
    seen.release();
    if (count == 0) return true;
    if (!has_room || !prepare(scratch, regions.items(), count)) return false;
    for_each([&](const IndexedBlock& block) { ++bucket_starts_[bucket_of(block.start())]; });
    turn_counts_into_ends();
    for_each([&](const IndexedBlock& block) { blocks_[--bucket_starts_[bucket_of(block.start())]] = block; });
    sort_buckets();
    return true;
  }

  std::span<IndexedBlock> blocks() const { return blocks_; }

  // Null if none. An empty block holds its own start.
  IndexedBlock* holder_of(uintptr_t address) {
    if (!extent_.contains(address)) return nullptr;
    IndexedBlock& block = blocks_[count_up_to(address) - 1];
    return block.range().contains(address) || block.start() == address ? &block : nullptr;
  }

  // From the last that starts at or below the address, or else from the first.
  std::span<IndexedBlock> blocks_from(uintptr_t address) {
    return blocks_.subspan(blocks_.empty() || address < extent_.start ? 0 : count_up_to(address) - 1);
  }

 private:
  // Only the regions in which some block starts have buckets.
  static constexpr int kRegionBits = 20, kBucketBits = 10;
  static constexpr size_t kBucketsInRegion = size_t{1} << (kRegionBits - kBucketBits);

  static uintptr_t region_of(uintptr_t address) { return address >> kRegionBits; }
  bool prepare(Scratch& scratch, std::span<uintptr_t> regions, size_t count);
  void turn_counts_into_ends();
  void sort_buckets();
  // These take an address in or above the first region. Past a region's end, its last bucket goes on.
  size_t bucket_of(uintptr_t address);
  size_t count_up_to(uintptr_t address);

  std::span<IndexedBlock> blocks_;
  std::span<uintptr_t> regions_;
  std::span<uint32_t> bucket_starts_;  // in `blocks_`, and then their end
  size_t latest_region_ = 0;
  AddressRange extent_;
};

}  // namespace hperf::agent
