// An arena, in words:  locks and flags (2), fast bins (10), top, last remainder, bins (127 pairs), map (2), next arena
// A chunk:             size of the one before if that is free, own size and flags, then the block or a pair of links
//
// What comes before `top` differs between versions, so its length is found by trial.
#include "agent/leaks/glibc_heap.h"

#include <bit>

#include "agent/base/loaded_module.h"
#include "agent/base/next.h"
#include "agent/heap/allocator.h"

namespace hperf::agent {
namespace {

constexpr uintptr_t kWordBytes = 8, kHeaderBytes = 16, kChunkAlignment = 16, kSmallestChunk = 32;
constexpr uintptr_t kBinBytes = 16, kBinsBytes = 127 * kBinBytes, kBinMapBytes = 16;
constexpr uintptr_t kFastBinsOffset = 16, kTopBeforeBins = 16, kLargestBinsOffset = 128;
constexpr uintptr_t kLargestCachedChunk = 1040;
constexpr uintptr_t kFlagBits = 7, kPreviousInUse = 1, kMappedAlone = 2;
constexpr int kMostArenas = 100'000;

// A random number that a chunk holds, in its block's second word, while it is in a thread's cache.
uintptr_t cache_key;

// The links of fast bins and caches are scrambled with their own address.
uintptr_t unscramble(uintptr_t link, uintptr_t address) { return link ^ address >> 12; }

// The next chunk's first word is this one's too.
AddressRange extent_of_chunk(uintptr_t chunk, uintptr_t size) { return {chunk + kWordBytes, size}; }

AddressRange libc_data() {
  dl_find_object libc;
  if (_dl_find_object(reinterpret_cast<void*>(libc_range().start), &libc) != 0) return {};
  AddressRange data;
  for (const auto& segment : segments_of(libc)) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_W) != 0)
      data = {libc.dlfo_link_map->l_addr + segment.p_vaddr, segment.p_filesz};
  }
  return data;
}

}  // namespace

void learn_glibc_cache_key() {
  if (replacement_allocator().size != 0) return;
  auto* const block = static_cast<volatile uintptr_t*>(next().calloc(2, kWordBytes));
  if (block == nullptr) return;
  next().free(const_cast<uintptr_t*>(block));
  // Outside a cache the word stays 0, or becomes an address.
  if (const uintptr_t word = block[1]; word != format::address_of(word)) cache_key = word;
}

// The last bin is never used.
GlibcHeap::GlibcHeap(WrittenMemory& memory) : memory_(memory) {
  const AddressRange data = libc_data();
  for (uintptr_t links = data.end() / kWordBytes * kWordBytes; links > data.start; links -= kWordBytes) {
    if (!is_empty_bin(links)) continue;
    const uintptr_t bins = links + kBinBytes - kBinsBytes;
    for (bins_offset_ = kTopBeforeBins; bins_offset_ <= kLargestBinsOffset; bins_offset_ += kWordBytes) {
      if (!is_ring_of_arenas(bins - bins_offset_)) continue;
      main_arena_ = bins - bins_offset_;
      return;
    }
  }
}

AddressRange GlibcHeap::lists_of(uintptr_t arena) const { return {arena, bins_offset_ + kBinsBytes}; }

uintptr_t GlibcHeap::next_arena(uintptr_t arena) { return memory_.word_at(lists_of(arena).end() + kBinMapBytes); }

// A bin's links are those of a chunk that is not there.
bool GlibcHeap::is_empty_bin(uintptr_t links) {
  return memory_.word_at(links) == links - kHeaderBytes && memory_.word_at(links + kWordBytes) == links - kHeaderBytes;
}

bool GlibcHeap::is_ring_of_arenas(uintptr_t first) {
  uintptr_t arena = first;
  for (int count = 0; count < kMostArenas && is_empty_bin(lists_of(arena).end() - kBinBytes); ++count) {
    if ((arena = next_arena(arena)) == first) return true;
  }
  return false;
}

uintptr_t GlibcHeap::chunk_size(uintptr_t chunk) {
  const uintptr_t size = memory_.word_at(chunk + kWordBytes) & ~kFlagBits;
  const bool is_plausible = chunk % kChunkAlignment == 0 && size % kChunkAlignment == 0 && size >= kSmallestChunk &&
                            chunk + size == format::address_of(chunk + size) && chunk + size > chunk;
  return is_plausible ? size : 0;
}

void GlibcHeap::list_free_memory(ScratchList<AddressRange>& free) {
  for (uintptr_t arena = main_arena_; arena != 0; arena = next_arena(arena) != main_arena_ ? next_arena(arena) : 0) {
    const uintptr_t bins = arena + bins_offset_, top = memory_.word_at(bins - kTopBeforeBins);
    free.add(lists_of(arena));
    if (!lists_of(arena).contains(top)) free.add(range_between(top + kWordBytes, top + chunk_size(top)));
    uintptr_t size = kSmallestChunk;
    for (uintptr_t head = arena + kFastBinsOffset; head < bins - kTopBeforeBins; head += kWordBytes) {
      list_fast_bin(memory_.word_at(head), size, free);
      size += kChunkAlignment;
    }
    for (uintptr_t links = bins; links < bins + kBinsBytes; links += kBinBytes) list_bin(links, free);
  }
}

// Each link must be answered by one back, so a damaged list cannot lead in a circle.
void GlibcHeap::list_bin(uintptr_t links, ScratchList<AddressRange>& free) {
  const uintptr_t head = links - kHeaderBytes;
  for (uintptr_t before = head, chunk = 0; (chunk = memory_.word_at(before + kHeaderBytes)) != head; before = chunk) {
    const uintptr_t size = chunk_size(chunk);
    if (size == 0 || memory_.word_at(chunk + kHeaderBytes + kWordBytes) != before) return;
    if (memory_.word_at(chunk + size) == size && (memory_.word_at(chunk + size + kWordBytes) & kPreviousInUse) == 0)
      free.add(extent_of_chunk(chunk, size));
  }
}

// A double free makes a circle, which is noticed on meeting a chunk that was noted at a power of two.
void GlibcHeap::list_fast_bin(uintptr_t chunk, uintptr_t size, ScratchList<AddressRange>& free) {
  for (uintptr_t count = 1, noted = 0; chunk != 0 && chunk != noted && chunk_size(chunk) == size; ++count) {
    free.add(extent_of_chunk(chunk, size));
    if (std::has_single_bit(count)) noted = chunk;
    chunk = unscramble(memory_.word_at(chunk + kHeaderBytes), chunk + kHeaderBytes);
  }
}

bool GlibcHeap::is_in_thread_cache(uintptr_t address, uintptr_t lowest) {
  if (cache_key == 0) return false;
  lowest = std::max(lowest, address - kLargestCachedChunk);
  for (uintptr_t block = address / kChunkAlignment * kChunkAlignment; block >= lowest; block -= kChunkAlignment) {
    if (memory_.word_at(block + kWordBytes) != cache_key) continue;
    const uintptr_t size = chunk_size(block - kHeaderBytes), next = unscramble(memory_.word_at(block), block);
    if (size <= kLargestCachedChunk && extent_of_chunk(block - kHeaderBytes, size).contains(address) &&
        (next == 0 || memory_.word_at(next + kWordBytes) == cache_key))
      return true;
  }
  return false;
}

AddressRange GlibcHeap::usable_range(AddressRange block) {
  const uintptr_t usable = chunk_size(block.start - kHeaderBytes) - kWordBytes;
  const bool is_mapped_alone = (memory_.word_at(block.start - kWordBytes) & kMappedAlone) != 0;
  return !is_mapped_alone && usable - block.size < 2 * kSmallestChunk ? AddressRange{block.start, usable} : block;
}

}  // namespace hperf::agent
