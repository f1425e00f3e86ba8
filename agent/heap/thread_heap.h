// One thread's allocations and frees. All of it runs inside the agent.
#pragma once

#include "agent/calls/thread_calls.h"
#include "agent/heap/block_table.h"
#include "agent/heap/live_total.h"
#include "agent/heap/site_finder.h"
#include "agent/heap/site_history.h"

namespace hperf::agent {

class ThreadHeap {
 public:
  // For a new recording.
  static void reset_process();
  void start(Arena& arena, format::Thread& thread, ThreadCalls& calls, StackCapture& capture);
  void end();

  // `caller` is the frame that called the allocator. False if the table of blocks cannot grow.
  bool add_block(BlockKey key, uint64_t size, const Registers& caller);
  // For a block that has been taken from the table, or that was not in it.
  void end_block(BlockKey key, Block block);
  void add_mapping(AddressRange range, const Registers& caller);

 private:
  // See format::LiveBytes.
  template <bool kShared>
  [[gnu::always_inline]] static void change(format::LiveBytes& live, int64_t bytes) {
    const int64_t peak = load_relaxed(header().heap.peak_bytes);
    if (load_relaxed(live.peak_seen) != peak) [[unlikely]] {
      store_relaxed(live.at_peak, load_relaxed(live.bytes));
      store_relaxed(live.peak_seen, peak);
    }
    if constexpr (kShared) {
      atomic_add(live.bytes, bytes);
    } else {
      live.bytes += bytes;
    }
  }

  [[gnu::always_inline]] void count_size(format::Site& site, uint64_t size) {
    const uint32_t size_class = format::size_class(size);
    if (site.other_sizes != 0) {
      record_at<format::SizeCounts>(site.other_sizes)->blocks[size_class] += site.first_size_class != size_class;
    } else if (site.first_size_class != size_class) [[unlikely]] {
      count_first_sizes(site, size_class);
    }
  }

  // `count` is the site's allocations or frees, with this one.
  [[gnu::always_inline]] void add_to_total(format::Ref site, int64_t bytes, uint64_t count) {
    const format::Ticks plotted_at = total_.add(bytes);
    if (plotted_at != 0 || SiteHistory::is_milestone(count)) [[unlikely]]
      history_.look_at(site, plotted_at);
  }

  [[gnu::always_inline]] void add_event(format::EventKind kind, BlockKey key, uint64_t size) {
    if (size >= calls_->events.smallest_block()) [[unlikely]]
      add_to_timeline(kind, key, size);
  }

  static void count_lost_allocation();
  void end_replaced_block(BlockKey key, Block block);
  void count_first_sizes(format::Site& site, uint32_t size_class);
  void add_to_timeline(format::EventKind kind, BlockKey key, uint64_t size);

  Arena* arena_;
  format::Thread* thread_;
  format::Ref thread_ref_;
  ThreadCalls* calls_;
  LiveTotal total_;
  BlockKey last_block_;
  SiteFinder sites_;
  SiteHistory history_;
};

[[gnu::always_inline]] inline bool ThreadHeap::add_block(BlockKey key, uint64_t size, const Registers& caller) {
  total_.join();
  const format::Ref ref = sites_.find(caller);
  if (ref == 0) [[unlikely]] {
    count_lost_allocation();
    return true;
  }
  Block replaced;
  if (!g_blocks.insert(key, {size, ref}, replaced)) [[unlikely]]
    return false;
  if (replaced.site != 0) [[unlikely]]
    end_replaced_block(key, replaced);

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

[[gnu::always_inline]] inline void ThreadHeap::end_block(BlockKey key, Block block) {
  if (block.site == 0) [[unlikely]] {
    ++thread_->unknown_frees;
    return;
  }
  total_.join();
  ++thread_->frees;
  format::Site& site = *record_at<format::Site>(block.site);
  const auto bytes = static_cast<int64_t>(block.size);
  HPERF_CHECK(site.allocs > 0);
  if (site.thread == thread_ref_) [[likely]] {
    ++site.own_frees;
    site.temporaries += key == last_block_;
    change<false>(site.own, -bytes);
    add_to_total(block.site, -bytes, site.own_frees);
  } else {
    change<true>(site.foreign, -bytes);
    add_to_total(block.site, -bytes, load_relaxed(site.foreign_frees) + 1);
    atomic_add(site.foreign_frees, 1);  // last, since a site with no live block may be folded away
  }
  add_event(format::EventKind::kFree, key, block.size);
}

}  // namespace hperf::agent
