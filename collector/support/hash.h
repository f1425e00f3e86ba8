#pragma once

#include <cstdint>

namespace hperf {
inline namespace support {

inline uint64_t mix_hash(uint64_t hash, uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 29);
}

}  // namespace support
}  // namespace hperf
