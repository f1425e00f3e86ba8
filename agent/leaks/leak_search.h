// The search for lost blocks: those that no chain of pointers leads to from the program's other memory.
//
// Terms
//   root      Memory that is searched although nothing is known to point to it. That is all the memory that the program
//             has written to, except for the recorded blocks, free memory and the dead parts of stacks.
//   reached   A root or a reached block holds an aligned word that points to the block, or into it.
//
// Where there is doubt, memory is a root. So a lost block may be missed, but none is called lost that is not.
#pragma once

#include "agent/format/heap.h"
#include "agent/leaks/thread_roots.h"

namespace hperf::agent {

bool may_have_live_blocks();

// Adds the lost blocks to their sites. It runs in a helper, while all of `threads` stand still and there is no other.
format::LeakSearch search_for_lost_blocks(const ThreadRoots* threads);
// For a process that goes on after all.
void forget_lost_blocks();

}  // namespace hperf::agent
