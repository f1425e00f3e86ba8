#include "agent/leaks/leak_search.h"

#include "agent/heap/allocator.h"
#include "agent/heap/block_table.h"
#include "agent/heap/mapping_table.h"
#include "agent/leaks/block_index.h"
#include "agent/leaks/glibc_heap.h"
#include "agent/recording/recording.h"

namespace hperf::agent {
namespace {

using format::LeakSearch;

// Marks the blocks that words lead to, and all that those lead to.
class Marker {
 public:
  explicit Marker(WrittenMemory& memory) : memory_(memory) {}

  LeakSearch index_blocks(Scratch& scratch) {
    bool is_whole = true, has_pools = false;
    const auto build = [&](BlockIndex& index, bool of_pools) {
      return index.build(scratch, [&](auto add) {
        is_whole &= g_blocks.for_each([&](BlockKey key, Block block) {
          has_pools |= is_from_pool(key);
          if (is_from_pool(key) == of_pools) add(IndexedBlock({format::address_of(key), block.size}, block.site));
        });
      });
    };
    if (!build(heap_, false) || (has_pools && !build(pools_, true))) return LeakSearch::kNoRoom;
    pending_ = scratch.take<uint32_t>(heap_.blocks().size());
    unreached_ = heap_.blocks().size() + pools_.blocks().size();
    if (scratch.ran_out()) return LeakSearch::kNoRoom;
    spare_overlapping(heap_);
    spare_overlapping(pools_);
    return is_whole ? LeakSearch::kDone : LeakSearch::kFailed;
  }

  BlockIndex& heap() { return heap_; }
  size_t unreached() const { return unreached_; }
  void set_glibc(GlibcHeap& glibc) { glibc_ = &glibc; }

  void mark_from_word(uintptr_t word) {
    mark_words(0, {&word, 1}, [](uintptr_t) { return true; });
    follow();
  }

  // `counts(address)` is asked before a word there marks a block.
  template <class Counts>
  void mark_from(AddressRange root, Counts counts) {
    if (unreached_ == 0) return;
    memory_.read(root,
                 [&](uintptr_t address, std::span<const uintptr_t> words) { mark_words(address, words, counts); });
    follow();
  }

  void add_unreached_to_sites() {
    for (const BlockIndex* index : {&heap_, &pools_}) {
      for (const IndexedBlock& block : index->blocks()) {
        if (block.is_reached()) continue;
        format::Site& site = *record_at<format::Site>(block.site());
        ++site.lost_blocks;
        site.lost_bytes += block.range().size;
      }
    }
  }

 private:
  // One of the two was freed unseen, or a pool lies within another.
  void spare_overlapping(BlockIndex& index) {
    IndexedBlock* furthest = nullptr;
    for (IndexedBlock& block : index.blocks()) {
      if (furthest != nullptr && furthest->range().end() > block.start()) {
        if (!furthest->is_reached()) reach(index, *furthest);
        reach(index, block);
      }
      if (furthest == nullptr || block.range().end() > furthest->range().end()) furthest = &block;
    }
  }

  // A pool's blocks are searched as part of the memory that they lie in.
  void reach(const BlockIndex& index, IndexedBlock& block) {
    block.set_reached();
    --unreached_;
    if (&index == &heap_) pending_[pending_count_++] = &block - heap_.blocks().data();
  }

  // Programs keep tags in the top bits of pointers.
  template <class Counts>
  [[gnu::always_inline]] void mark_words(uintptr_t address, std::span<const uintptr_t> words, Counts counts) {
    const auto mark = [&](BlockIndex& index) {
      for (size_t place = 0; place < words.size(); ++place) {
        IndexedBlock* const block = index.holder_of(format::address_of(words[place]));
        if (block != nullptr && !block->is_reached() && counts(address + place * sizeof(uintptr_t)))
          reach(index, *block);
      }
    };
    mark(heap_);
    if (!pools_.blocks().empty()) mark(pools_);
  }

  void follow() {
    while (pending_count_ > 0 && unreached_ > 0) {
      memory_.read(range_in_use(pending_[--pending_count_]), [&](uintptr_t address, std::span<const uintptr_t> words) {
        mark_words(address, words, [](uintptr_t) { return true; });
      });
    }
  }

  // Other allocators' size classes are at most a quarter apart.
  AddressRange range_in_use(size_t number) {
    const AddressRange block = heap_.blocks()[number].range();
    if (!g_allocator_use.uses_slack) return block;
    if (replacement_allocator().size == 0) return glibc_->usable_range(block);
    const uintptr_t next = number + 1 < heap_.blocks().size() ? heap_.blocks()[number + 1].start() : UINTPTR_MAX;
    return range_between(block.start, std::max(block.end(), std::min(next, block.end() + block.size / 4 + 16)));
  }

  WrittenMemory& memory_;
  GlibcHeap* glibc_ = nullptr;
  BlockIndex heap_, pools_;
  std::span<uint32_t> pending_;
  size_t pending_count_ = 0;
  size_t unreached_ = 0;
};

// Visits what the blocks leave of the range. `extent(block)` gives a block's end, with any spare bytes.
template <class Extent, class Visit>
void for_each_gap(BlockIndex& index, AddressRange range, Extent extent, Visit visit) {
  uintptr_t start = range.start;
  for (const IndexedBlock& block : index.blocks_from(range.start)) {
    if (block.start() >= range.end()) break;
    if (start < block.start()) visit(range_between(start, block.start()));
    start = std::max(start, extent(block.range()).end());
  }
  if (start < range.end()) visit(range_between(start, range.end()));
}

AddressRange as_it_is(AddressRange block) { return block; }
bool always(uintptr_t) { return true; }

class Search {
 public:
  Search(Scratch& scratch, const ThreadRoots* threads)
      : scratch_(scratch), threads_(threads), memory_(scratch), marker_(memory_), holes_(scratch) {}

  LeakSearch run() {
    if (!g_mappings.is_whole() || g_mappings.is_changing()) return LeakSearch::kFailed;
    if (const LeakSearch outcome = marker_.index_blocks(scratch_); outcome != LeakSearch::kDone) return outcome;
    const bool surveyed = memory_.survey([&](AddressRange range) {
      const auto blocks = marker_.heap().blocks_from(range.end() - 1);
      return !blocks.empty() && range.contains(blocks.front().start());
    });
    if (scratch_.ran_out()) return LeakSearch::kNoRoom;
    if (!surveyed) return LeakSearch::kConfined;
    GlibcHeap glibc(memory_);
    if (!glibc.is_found() && replacement_allocator().size == 0 && !marker_.heap().blocks().empty())
      return LeakSearch::kFailed;
    marker_.set_glibc(glibc);
    list_holes(glibc);

    // The arenas come last, since listing their free memory takes time, and most often nothing is left to find.
    mark_from_threads();
    for_each_root(false, [&](AddressRange root) { mark_around_blocks(root); });
    if (scratch_.ran_out() || (marker_.unreached() > 0 && !mark_from_arenas(glibc))) return LeakSearch::kNoRoom;
    if (may_have_unseen_blocks() && allocators_memory_matters()) return LeakSearch::kUnseenBlocks;
    marker_.add_unreached_to_sites();
    return LeakSearch::kDone;
  }

 private:
  void list_holes(const GlibcHeap& glibc) {
    holes_.add(glibc.main_arena());
    for (const ThreadRoots* thread = threads_; thread != nullptr; thread = thread->next) holes_.add(thread->dead_stack);
    list_ended_threads_stacks(memory_, holes_);
    g_mappings.for_each(MappingUse::kAllocator, [&](const Mapping& mapping) { holes_.add(mapping.range); });
    std::sort(holes_.items().begin(), holes_.items().end(),
              [](AddressRange a, AddressRange b) { return a.start < b.start; });
  }

  void mark_from_agents_memory(AddressRange range) {
    for (const uintptr_t word :
         std::span(reinterpret_cast<const uintptr_t*>(range.start), range.size / sizeof(uintptr_t)))
      marker_.mark_from_word(word);
  }

  void mark_from_threads() {
    mark_from_agents_memory(g_start_arguments);
    for (const ThreadRoots* thread = threads_; thread != nullptr; thread = thread->next) {
      mark_from_agents_memory(range_of_object(thread->pointers));
      mark_from_agents_memory(thread->signal_stack);
    }
  }

  template <class Visit>
  void for_each_root(bool of_arenas, Visit visit) {
    std::span<const AddressRange> holes = holes_.items();
    for (const WrittenMemory::Run& run : memory_.runs()) {
      if (run.may_be_arenas == of_arenas && marker_.unreached() > 0) for_each_part_outside(run.range, holes, visit);
    }
  }

  void mark_around_blocks(AddressRange root) {
    for_each_gap(marker_.heap(), root, as_it_is, [&](AddressRange gap) { marker_.mark_from(gap, always); });
  }

  bool mark_from_arenas(GlibcHeap& glibc) {
    ScratchList<AddressRange> free_ranges(scratch_);
    glibc.list_free_memory(free_ranges);
    BlockIndex free;
    const bool has_room = free.build(scratch_, [&](auto add) {
      for (const AddressRange range : free_ranges.items()) add(IndexedBlock(range, 0));
    });
    if (!has_room || scratch_.ran_out()) return false;
    const auto mark_from = [&](AddressRange unknown) {
      marker_.mark_from(unknown, [&](uintptr_t address) { return !glibc.is_in_thread_cache(address, unknown.start); });
    };
    const auto with_spare_bytes = [&](AddressRange block) { return glibc.usable_range(block); };
    for_each_root(true, [&](AddressRange root) {
      for_each_gap(marker_.heap(), root, with_spare_bytes, [&](AddressRange gap) {
        if (gap.size > sizeof(uintptr_t)) for_each_gap(free, gap, as_it_is, mark_from);  // more than a header
      });
    });
    return true;
  }

  bool may_have_unseen_blocks() const {
    for (const ThreadRoots* thread = threads_; thread != nullptr; thread = thread->next) {
      if (thread->is_reallocating) return true;
    }
    return g_allocator_use.has_unseen_blocks || (header().flags & format::kForked) != 0 ||
           header().pause_switches != 0 || (header().notes & (format::kWasDisabled | format::kOutOfRoom)) != 0;
  }

  // Another allocator's free memory cannot be told from such blocks.
  bool allocators_memory_matters() {
    const size_t before = marker_.unreached();
    g_mappings.for_each(MappingUse::kAllocator, [&](const Mapping& mapping) {
      if (before > 0 && marker_.unreached() == before) mark_around_blocks(mapping.range);
    });
    return marker_.unreached() != before;
  }

  Scratch& scratch_;
  const ThreadRoots* threads_;
  WrittenMemory memory_;
  Marker marker_;
  ScratchList<AddressRange> holes_;  // in the roots
};

}  // namespace

bool may_have_live_blocks() { return BlockTable::mapped_bytes() != 0; }

LeakSearch search_for_lost_blocks(const ThreadRoots* threads) {
  Scratch scratch;
  return Search(scratch, threads).run();
}

void forget_lost_blocks() {
  g_blocks.for_each([](BlockKey, Block block) {
    format::Site& site = *record_at<format::Site>(block.site);
    site.lost_blocks = site.lost_bytes = 0;
  });
}

}  // namespace hperf::agent
