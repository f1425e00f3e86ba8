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
