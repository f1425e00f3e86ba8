// A live block, as the tables of blocks know it.
#pragma once

#include <cstdint>

#include "agent/format/units.h"

namespace hperf::agent {

struct Block {
  uint64_t size = 0;
  format::Ref site = 0;  // none: there is no such block
};

// An address and who gave it out: a pool's first block may share its address with the pool itself.
using BlockKey = uint64_t;
inline BlockKey block_key(const void* address, bool from_pool) {
  return format::address_of(reinterpret_cast<uintptr_t>(address)) | uint64_t{from_pool} << 48;
}
inline bool is_from_pool(BlockKey key) { return key >> 48 != 0; }

}  // namespace hperf::agent
