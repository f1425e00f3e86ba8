// What the agent knows about the allocator behind its wrappers.
#pragma once

#include "agent/base/address_range.h"
#include "agent/base/atomic.h"

namespace hperf::agent {

// The library that defines the next malloc. Empty if that is libc.
AddressRange replacement_allocator();

struct AllocatorUse {
  bool has_unseen_blocks;  // the program has used entry points that have no wrapper
  bool uses_slack;         // it has asked how large blocks really are, and may use more than it asked for
};
inline AllocatorUse g_allocator_use;

inline void note_use(bool& use) {
  if (!load_relaxed(use)) store_relaxed(use, true);
}

// Above 0 while this thread has a block out of the table, for realloc.
inline thread_local constinit int open_reallocations = 0;

}  // namespace hperf::agent
