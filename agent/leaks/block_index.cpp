#include "agent/leaks/block_index.h"

#include <numeric>

namespace hperf::agent {

bool BlockIndex::prepare(Scratch& scratch, std::span<uintptr_t> regions, size_t count) {
  if (count > UINT32_MAX) return false;
  regions_ = regions;
  std::sort(regions_.begin(), regions_.end());
  bucket_starts_ = scratch.take<uint32_t>(regions.size() * kBucketsInRegion + 1);
  blocks_ = scratch.take<IndexedBlock>(count);
  if (scratch.ran_out()) blocks_ = {};
  return !scratch.ran_out();
}

void BlockIndex::turn_counts_into_ends() {
  std::partial_sum(bucket_starts_.begin(), bucket_starts_.end(), bucket_starts_.begin());
}

void BlockIndex::sort_buckets() {
  for (size_t bucket = 0; bucket + 1 < bucket_starts_.size(); ++bucket) {
    if (bucket_starts_[bucket + 1] - bucket_starts_[bucket] < 2) continue;
    std::sort(blocks_.begin() + bucket_starts_[bucket], blocks_.begin() + bucket_starts_[bucket + 1],
              [](const IndexedBlock& a, const IndexedBlock& b) { return a.start() < b.start(); });
  }
  extent_ = range_between(blocks_.front().start(), blocks_.back().range().end() + 1);
}

size_t BlockIndex::bucket_of(uintptr_t address) {
  const uintptr_t region = region_of(address);
  if (regions_[latest_region_] != region)
    latest_region_ = std::upper_bound(regions_.begin(), regions_.end(), region) - regions_.begin() - 1;
  const uintptr_t offset = address - (regions_[latest_region_] << kRegionBits);
  return latest_region_ * kBucketsInRegion + std::min(offset >> kBucketBits, kBucketsInRegion - 1);
}

size_t BlockIndex::count_up_to(uintptr_t address) {
  const size_t bucket = bucket_of(address);
  return std::upper_bound(blocks_.begin() + bucket_starts_[bucket], blocks_.begin() + bucket_starts_[bucket + 1],
                          address, [](uintptr_t value, const IndexedBlock& block) { return value < block.start(); }) -
         blocks_.begin();
}

}  // namespace hperf::agent
