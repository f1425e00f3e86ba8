#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "collector/support/large_vector.h"

namespace hperf {
inline namespace support {

inline constexpr uint32_t kNoIndex = UINT32_MAX;

// Numbers distinct keys from 0, in order of arrival, in a third of the memory of a std::unordered_map.
class KeyIndex {
 public:
  static uint64_t pair(uint32_t first, uint32_t second) { return uint64_t{first} << 32 | second; }

  // For an empty index.
  void reserve(size_t keys) {
    keys_.reserve(keys);
    slots_.assign(std::bit_ceil(2 * keys + 1), kNoIndex);
  }

  uint32_t add(uint64_t key) {
    if (keys_.size() * 2 >= slots_.size()) grow();
    uint32_t& slot = slots_[slot_of(key)];
    if (slot == kNoIndex) {
      slot = keys_.size();
      keys_.push_back(key);
    }
    return slot;
  }

  uint32_t find(uint64_t key) const { return slots_.empty() ? kNoIndex : slots_[slot_of(key)]; }
  const std::vector<uint64_t>& keys() const { return keys_; }
  size_t size() const { return keys_.size(); }

 private:
  size_t slot_of(uint64_t key) const {
    const size_t mask = slots_.size() - 1;
    size_t slot = ((key ^ key >> 29) * 0x9e3779b97f4a7c15 >> 32) & mask;
    while (slots_[slot] != kNoIndex && keys_[slots_[slot]] != key) slot = (slot + 1) & mask;
    return slot;
  }

  void grow() {
    slots_.assign(slots_.empty() ? 16 : slots_.size() * 2, kNoIndex);
    for (uint32_t index = 0; index < keys_.size(); ++index) slots_[slot_of(keys_[index])] = index;
  }

  LargeVector<uint32_t> slots_;
  std::vector<uint64_t> keys_;
};

}  // namespace support
}  // namespace hperf
