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
    const auto [entry, added] = sites_.try_emplace({stack.node, stack.frame, stack.instrumented, site.runtime},
                                                   static_cast<Index>(heap_.sites.size()));
    if (added) heap_.sites.push_back({stack, site.runtime});
    Site& sum = heap_.sites[entry->second];
    sum.costs += costs_of(site, process);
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
