#include "collector/input/heap_merger.h"

#include <utility>

namespace hperf::input {

bool HeapMerger::offer_peak(Index process, int64_t peak_bytes) {
  if (process == heap_.peak_process || (heap_.peak_process != kNone && peak_bytes <= heap_.totals.peak_bytes))
    return false;
  heap_.peak_process = process;
  heap_.totals.peak_bytes = peak_bytes;
  for (Site& site : heap_.sites) site.costs.peak_bytes = 0;
  return true;
}

void HeapMerger::offer_mapped_peak(Index process, int64_t peak_bytes) {
  if (process == heap_.mapped_peak_process || peak_bytes <= heap_.mapped.peak_bytes) return;
  heap_.mapped_peak_process = process;
  heap_.mapped.peak_bytes = peak_bytes;
  for (Site& site : heap_.sites) site.mapped.peak_bytes = 0;
}

HeapCosts HeapMerger::costs_of(const Site& site, Index process) const {
  HeapCosts costs = site.costs;
  if (process != heap_.peak_process) costs.peak_bytes = 0;
  return costs;
}

void HeapMerger::add(const ThreadAllocations& heap, Index process, const Renumbering& renumber) {
  heap_.frees += heap.frees;
  heap_.unknown_frees += heap.unknown_frees.value_or(0);
  const int64_t peak = std::exchange(heap_.totals.peak_bytes, 0);  // not the sum of the sites'
  for (const Site& site : heap.sites) {
    const Stack stack = renumber(site);
    const Index off_path = site.off_path == kNone ? kNone : renumber.frames[site.off_path];
    const auto [entry, added] = sites_.try_emplace(
        {stack.node, stack.frame, stack.instrumented, site.runtime, off_path}, static_cast<Index>(heap_.sites.size()));
    if (added) heap_.sites.push_back({stack, site.runtime});
    Site& sum = heap_.sites[entry->second];
    sum.off_path = off_path;
    sum.costs += costs_of(site, process);
    sum.mapped += {process == heap_.mapped_peak_process ? site.mapped.peak_bytes : 0, site.mapped.live_bytes};
    heap_.mapped.live_bytes += site.mapped.live_bytes;
    if (site.costs.peak_bytes > 0) heap_.peak_shares.push_back({process, entry->second, site.costs.peak_bytes});
    for (const auto& [size, blocks] : site.sizes) sum.sizes[size] += blocks;
    heap_.totals += site.costs;
  }
  heap_.totals.peak_bytes = peak;
}

std::optional<Heap> HeapMerger::take() {
  return heap_.peak_process == kNone ? std::nullopt : std::optional(std::move(heap_));
}

}  // namespace hperf::input
