// What the allocator's wrappers tell the agent.
#pragma once

#include <cstddef>

#include "agent/calls/hook_state.h"
#include "agent/heap/block_table.h"
#include "agent/platform/cpu.h"
#include "agent/process/image.h"

namespace hperf::agent {

// An epoch of 0 means that the image has yet to start, or has forked.
[[gnu::always_inline]] inline bool watches_heap() { return g_image.records_heap || g_epoch.value == 0; }

// A pause must look out for the frees of known blocks. Until there is one, the wrappers only pass their calls on.
inline bool g_has_known_blocks;
[[gnu::always_inline]] inline bool ignores_blocks() { return is_paused() && !load_relaxed(g_has_known_blocks); }

void note_allocation(const void* address, size_t size, const Registers& caller, bool from_pool = false);
// Before the block is released, since another thread may get its address at once.
void note_free(const void* address, bool from_pool = false);

// Whether realloc frees is known only afterwards, so the block is first just taken from the table.
Block begin_reallocation(const void* address);
void end_reallocation(const void* address, Block block, const void* result, size_t size, const Registers& caller);

// The program has been refused this much memory. Under a limit on its address space the agent stops recording the
// heap, if the table of blocks makes the difference. Returns whether it is worth asking again.
[[gnu::cold]] bool give_way_to(size_t size);

}  // namespace hperf::agent
