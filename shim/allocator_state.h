// What the wrappers of malloc and of operator new tell each other, so that a block counts once, at the size asked for.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hperf::agent {

// Thread-local data is searched for pointers at the end, and this one must not keep its block from being lost.
inline uintptr_t disguised(const void* block) { return ~reinterpret_cast<uintptr_t>(block); }

struct AllocatorState {
  uintptr_t last_counted;  // see disguised()
  const void* being_deleted;
  // The C++ runtime rounds some sizes up before it calls malloc.
  size_t asked_size;
  size_t rounded_size;
};

inline thread_local constinit AllocatorState allocator_state{};

}  // namespace hperf::agent
