// Which memory is free in glibc's allocator. What is neither free nor a known block may be a block that the agent never
// saw, and is searched for pointers. So memory is called free only where the allocator's lists and headers agree.
#pragma once

#include "agent/leaks/written_memory.h"

namespace hperf::agent {

// Allocates once, so call it where that is safe.
void learn_glibc_cache_key();

class GlibcHeap {
 public:
  // It finds the main arena among libc's data.
  explicit GlibcHeap(WrittenMemory& memory);

  // False if the allocator has never been used, or is of an unknown version.
  bool is_found() const { return main_arena_ != 0; }
  // Its pointers lead to headers, which share a word with the block before them.
  AddressRange main_arena() const { return is_found() ? lists_of(main_arena_) : AddressRange{}; }

  // With the other arenas' own structures, but without the chunks in threads' caches.
  void list_free_memory(ScratchList<AddressRange>& free);
  // Whether the address lies in such a chunk, which starts no lower than `lowest`.
  bool is_in_thread_cache(uintptr_t address, uintptr_t lowest);
  // The block with the spare bytes at its end.
  AddressRange usable_range(AddressRange block);

 private:
  AddressRange lists_of(uintptr_t arena) const;
  uintptr_t next_arena(uintptr_t arena);
  bool is_empty_bin(uintptr_t links);
  bool is_ring_of_arenas(uintptr_t first);
  uintptr_t chunk_size(uintptr_t chunk);
  void list_bin(uintptr_t links, ScratchList<AddressRange>& free);
  void list_fast_bin(uintptr_t chunk, uintptr_t size, ScratchList<AddressRange>& free);

  WrittenMemory& memory_;
  uintptr_t main_arena_ = 0;
  uintptr_t bins_offset_ = 0;  // in an arena
};

}  // namespace hperf::agent
