// What the wrappers of malloc and of operator new tell each other, so that a block counts once, at the size asked for.
#pragma once

#include <cstddef>

namespace hperf::agent {

struct AllocatorState {
  const void* last_counted;
  const void* being_deleted;
  // The C++ runtime rounds some sizes up before it calls malloc.
  size_t asked_size;
  size_t rounded_size;
};

inline thread_local constinit AllocatorState allocator_state{};

}  // namespace hperf::agent
