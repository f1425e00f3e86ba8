#include "collector/input/thread_difference.h"

#include <algorithm>
#include <utility>

#include "collector/input/call_difference.h"
#include "collector/input/time_difference.h"

namespace hperf::input {
namespace {

HeapCosts live_part(const HeapCosts& costs) { return {.leaks = costs.leaks, .leaked_bytes = costs.leaked_bytes}; }

// Sites may differ only in their frames off the path, which a reading has only where blocks are live. So live blocks
// are paired by those frames too, and all other figures are summed in the first site of their stack.
class HeapDifference {
 public:
  HeapDifference(ThreadProfile& later, bool keeps_live_blocks)
      : heap_(later.heap), frames_(later.unwound), keeps_live_blocks_(keeps_live_blocks) {
    if (!heap_) return;
    for (Index at = 0; at < std::ssize(heap_->sites); ++at) {
      Site& site = heap_->sites[at];
      sites_.add(site.node, site.frame, at);
      const Index first = sites_.find(site.node, site.frame);
      live_sites_.add(first, site.off_path, at);
      if (first == at) continue;
      heap_->sites[first].costs += site.costs;
      site.costs = live_part(site.costs);
      heap_->sites[first].costs -= site.costs;
      for (const auto& [size, blocks] : std::exchange(site.sizes, {})) heap_->sites[first].sizes[size] += blocks;
    }
  }

  void subtract(const ThreadProfile& earlier, const Pairs& functions, const Pairs& rows) {
    if (!heap_ || !earlier.heap) return;
    heap_->frees = std::max<int64_t>(0, heap_->frees - earlier.heap->frees);
    if (heap_->unknown_frees)
      heap_->unknown_frees = std::max<int64_t>(0, *heap_->unknown_frees - earlier.heap->unknown_frees.value_or(0));
    const Pairs frames = frames_.pair(earlier.unwound, functions);
    for (const Site& before : earlier.heap->sites) {
      const Index at = sites_.find(rows[before.node], frames[before.frame]);
      if (at == kNotInLater) continue;
      Site& site = heap_->sites[at];
      site.costs -= before.costs;
      site.costs += live_part(before.costs);
      for (const auto& [size, blocks] : before.sizes) site.sizes[size] -= blocks;
      if (keeps_live_blocks_) continue;
      site.mapped.live_bytes -= before.mapped.live_bytes;
      if (const Index live = live_sites_.find(at, frames[before.off_path]); live != kNotInLater)
        heap_->sites[live].costs -= live_part(before.costs);
    }
  }

  // Returns whether any site is left.
  bool finish() {
    if (!heap_) return false;
    for (Site& site : heap_->sites) {
      site.costs = combine(site.costs, HeapCosts(), [](int64_t a, int64_t b) { return std::max(a, b); });
      site.costs.peak_bytes = 0;
      site.mapped = {.live_bytes = std::max<int64_t>(0, site.mapped.live_bytes)};
      std::erase_if(site.sizes, [](const auto& size) { return size.second <= 0; });
    }
    std::erase_if(heap_->sites, [](const Site& site) {
      return fields_of(site.costs) == fields_of(HeapCosts()) && site.mapped.live_bytes == 0;
    });
    return !heap_->sites.empty();
  }

 private:
  std::optional<ThreadAllocations>& heap_;
  FramePairing frames_;
  PairIndex sites_;       // By node and frame.
  PairIndex live_sites_;  // By the first such site and the frames off the path.
  const bool keeps_live_blocks_;
};

// It leaves all events for dropped, until the timeline is cut.
void subtract_sums(Thread& thread, const Thread& earlier) {
  const auto growth = [](int64_t later, int64_t before) { return std::max<int64_t>(0, later - before); };
  if (thread.overhead_ns) thread.overhead_ns = growth(*thread.overhead_ns, earlier.overhead_ns.value_or(0));
  thread.filtered_calls = growth(thread.filtered_calls, earlier.filtered_calls);
  thread.dropped_events = growth(thread.events + thread.dropped_events, earlier.events + earlier.dropped_events);
  thread.events = 0;
  const bool was_running = !earlier.open.empty() || earlier.open_wait;
  if (thread.merged_threads != 0 && !was_running)
    thread.merged_threads = std::max<int64_t>(1, thread.merged_threads - std::max<int64_t>(1, earlier.merged_threads));
}

}  // namespace

bool subtract_threads(ThreadProfile& later, const std::vector<const ThreadProfile*>& earlier, SinceOptions options) {
  const FunctionPairing function_pairing(later.functions);
  const RowPairing row_pairing(later.rows);
  CallDifference calls(later, options.raw);
  HeapDifference heap(later, options.keeps_live_blocks);
  TimeDifference times(later);
  for (const ThreadProfile* part : earlier) {
    const Pairs functions = function_pairing.pair(part->functions);
    const Pairs rows = row_pairing.pair(part->rows, functions);
    calls.subtract(*part, functions, rows);
    heap.subtract(*part, functions, rows);
    times.subtract(*part, functions, rows);
    subtract_sums(later.thread, part->thread);
    std::erase_if(later.optional_metrics,
                  [&](std::string_view key) { return std::ranges::count(part->optional_metrics, key) == 0; });
  }
  const bool has_calls = calls.finish(), has_blocks = heap.finish(), has_times = times.finish();
  return has_calls || has_blocks || has_times;
}

}  // namespace hperf::input
