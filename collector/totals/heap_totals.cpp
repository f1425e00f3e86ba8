#include "collector/totals/heap_totals.h"

#include <algorithm>

#include "collector/totals/runtime_sites.h"

namespace hperf::totals {
namespace {

void drop_allocator_frames(const NamedImage& image, SourceStack& stack) {
  std::vector<symbols::SourceFrame>& chain = stack.frames;
  // The row's function stays even if it is an instrumented `operator new`.
  const auto limit = chain.end() - (stack.row != kNone ? 1 : 0);
  const auto in_allocator = [&](const symbols::SourceFrame& frame) {
    return is_allocator(image.symbols.functions[frame.function]);
  };
  chain.erase(chain.begin(), std::find_if_not(chain.begin(), limit, in_allocator));
  if (chain.empty()) chain.push_back({image.function_of(Marker::kUnknownCaller), {}, false});
}

// The last step also takes what came after its point.
void add_steps(const capture::Capture& capture, const capture::CapturedSite& site, std::vector<SiteStep>& steps) {
  const auto moment = [&](format::Ticks ticks) {
    return capture.time.wall_ns(std::clamp(ticks, capture.header.start, capture.end));
  };
  const HeapCosts& totals = site.costs;
  HeapCosts before;
  int64_t end_ns = 0;
  for (const format::SitePoint& point : site.points) {
    HeapCosts now = totals;
    if (&point != &site.points.back()) {
      now.allocs = std::clamp(capture::bounded(point.allocs), before.allocs, totals.allocs);
      now.alloc_bytes = std::clamp(capture::bounded(point.alloc_bytes), before.alloc_bytes, totals.alloc_bytes);
      now.leaked_bytes = std::clamp<int64_t>(point.live_bytes, 0, now.alloc_bytes);
    }
    const int64_t start_ns = std::max(moment(point.start), end_ns);
    end_ns = std::max(moment(point.end), start_ns);
    const int64_t most = std::max(std::min(point.max_bytes, now.alloc_bytes), now.leaked_bytes);
    steps.push_back({start_ns, end_ns, now.allocs - before.allocs, now.alloc_bytes - before.alloc_bytes,
                     now.leaked_bytes - before.leaked_bytes, most - now.leaked_bytes});
    before = now;
  }
}

// A sum of threads has no points. They came and went all through its life.
SiteStep even_step(const capture::Capture& capture, const capture::CapturedThread& sum, const HeapCosts& totals) {
  return {capture.time.wall_ns(sum.start), capture.time.wall_ns(sum.end), totals.allocs, totals.alloc_bytes,
          totals.leaked_bytes};
}

}  // namespace

ThreadAllocations total_heap(const NamedImage& image, const capture::CapturedThread& thread, StackResolver& stacks) {
  ThreadAllocations heap{capture::bounded(thread.record.frees), capture::bounded(thread.record.unknown_frees)};
  // These also free blocks that they were not seen to allocate.
  if (image.process.forked || image.capture.header.pause_switches != 0) heap.unknown_frees.reset();
  KeyIndex paths, places;
  for (const capture::CapturedSite& captured : thread.sites) {
    SourceStack& source = stacks.resolve(captured.stack);
    drop_allocator_frames(image, source);
    const bool runtime = captured.costs.allocs != 0 &&
                         is_runtime_site(image.symbols, source.frames, captured.costs.allocs, captured.costs.leaks);
    const Stack stack = stacks.add(source);
    const Index off_path =
        captured.off_path.empty() ? kNone : stacks.add(stacks.resolve({kNoIndex, false, captured.off_path})).frame;
    const uint32_t path = paths.add(KeyIndex::pair(stack.node, stack.frame * 2 + (runtime ? 1 : 0)));
    const uint32_t place = places.add(KeyIndex::pair(path, off_path));
    if (place == heap.sites.size()) heap.sites.push_back({stack, runtime});
    Site& site = heap.sites[place];
    site.off_path = off_path;
    add_steps(image.capture, captured, site.steps);
    if (thread.record.folded_threads != 0 && captured.costs.allocs != 0)
      site.steps.push_back(even_step(image.capture, thread, captured.costs));
    site.mapped = combine(site.mapped, captured.mapped, capture::add_figures);
    site.costs = combine(site.costs, captured.costs, capture::add_figures);
    for (const auto& [size_class, blocks] : captured.sizes) {
      int64_t& sum = site.sizes[int64_t{1} << size_class];
      sum = capture::add_figures(sum, blocks);
    }
  }
  return heap;
}

}  // namespace hperf::totals
