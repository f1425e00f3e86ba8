#include "agent/heap/thread_heap.h"

#include <algorithm>

#include "agent/heap/mapping_table.h"
#include "agent/heap/resident_size.h"
#include "agent/recording/recording_clock.h"

namespace hperf::agent {
namespace {

// See format::LiveBytes.
template <bool kShared>
[[gnu::always_inline]] inline void change(format::LiveBytes& live, int64_t bytes) {
  const int64_t peak = load_relaxed(header().heap.peak_bytes);
  if (load_relaxed(live.peak_seen) != peak) {
    store_relaxed(live.at_peak, load_relaxed(live.bytes));
    store_relaxed(live.peak_seen, peak);
  }
  if constexpr (kShared) {
    atomic_add(live.bytes, bytes);
  } else {
    live.bytes += bytes;
  }
}

}  // namespace

void ThreadHeap::reset_process() {
  SiteFinder::reset_process();
  SiteHistory::reset_process();
  LiveTotal::reset_process();
  g_blocks.forget_all();
  g_mappings.after_fork();
  forget_resident_readings();
}

void ThreadHeap::start(Arena& arena, format::Thread& thread, ThreadCalls& calls, StackCapture& capture) {
  arena_ = &arena;
  thread_ = &thread;
  thread_ref_ = ref_of(&thread);
  calls_ = &calls;
  total_ = {};
  last_block_ = 0;
  sites_.start(arena, thread, capture);
  history_.start(arena, thread);
}

void ThreadHeap::end() {
  total_.end();
  sites_.clear();
  history_.clear();
}

bool ThreadHeap::add_block(BlockKey key, uint64_t size, const Registers& caller) {
  total_.join();
  const format::Ref ref = sites_.find(caller);
  if (ref == 0) [[unlikely]] {
    add_note(format::kOutOfRoom);
    atomic_add(header().lost_heap_events, 1);
    return true;
  }
  Block replaced;
  if (!g_blocks.insert(key, {size, ref}, replaced)) [[unlikely]]
    return false;
  if (replaced.site != 0) [[unlikely]] {
    release(replaced, false);
    ++thread_->frees;
    add_event(format::EventKind::kFree, key, replaced.size);
  }

  format::Site& site = *record_at<format::Site>(ref);
  count_size(site, size);
  ++site.allocs;
  site.alloc_bytes += size;
  change<false>(site.own, static_cast<int64_t>(size));
  add_to_total(ref, static_cast<int64_t>(size), site.allocs);
  last_block_ = key;
  add_event(format::EventKind::kAlloc, key, size);
  return true;
}

void ThreadHeap::end_block(BlockKey key, Block block) {
  if (block.site == 0) {
    ++thread_->unknown_frees;
    return;
  }
  total_.join();
  ++thread_->frees;
  release(block, key == last_block_);
  add_event(format::EventKind::kFree, key, block.size);
}

void ThreadHeap::add_mapping(AddressRange range, const Registers& caller) {
  const format::Ref site = sites_.find_for_mapping(caller);
  if (site == 0) atomic_add(header().memory.lost_mappings, 1);
  g_mappings.add(range, MappingUse::kProgram, site);
  read_resident_size(g_clock.now(), load_relaxed(header().heap.live_bytes), 0);
}

[[gnu::always_inline]] inline void ThreadHeap::add_to_total(format::Ref site, int64_t bytes, uint64_t count) {
  const format::Ticks plotted_at = total_.add(bytes);
  if (plotted_at != 0 || SiteHistory::is_milestone(count)) [[unlikely]]
    history_.look_at(site, plotted_at);
}

[[gnu::always_inline]] inline void ThreadHeap::release(Block block, bool temporary) {
  format::Site& site = *record_at<format::Site>(block.site);
  const auto bytes = static_cast<int64_t>(block.size);
  HPERF_CHECK(site.allocs > 0);
  if (site.thread == thread_ref_) [[likely]] {
    ++site.own_frees;
    site.temporaries += temporary;
    change<false>(site.own, -bytes);
    add_to_total(block.site, -bytes, site.own_frees);
  } else {
    change<true>(site.foreign, -bytes);
    add_to_total(block.site, -bytes, load_relaxed(site.foreign_frees) + 1);
    atomic_add(site.foreign_frees, 1);  // last, since a site with no live block may be folded away
  }
}

[[gnu::always_inline]] inline void ThreadHeap::add_event(format::EventKind kind, BlockKey key, uint64_t size) {
  if (size < calls_->events.smallest_block()) return;
  calls_->events.add_heap_event(kind, calls_->stack.depth(), {g_clock.now(), format::address_of(key), size});
}

[[gnu::always_inline]] inline void ThreadHeap::count_size(format::Site& site, uint64_t size) {
  const uint32_t size_class = format::size_class(size);
  if (site.other_sizes == 0) {
    if (site.allocs == 0) site.first_size_class = size_class;
    if (site.first_size_class == size_class) return;
    site.other_sizes = arena_->place<format::SizeCounts>().ref;
    if (site.other_sizes == 0) return;
  }
  record_at<format::SizeCounts>(site.other_sizes)->blocks[size_class] += site.first_size_class != size_class;
}

}  // namespace hperf::agent
