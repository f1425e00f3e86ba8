#include "collector/importer/heap_replay.h"

#include <algorithm>
#include <bit>
#include <unordered_map>
#include <utility>

namespace hperf::importer {
namespace {

constexpr size_t kCurveSamples = 1000;

HeapCosts& costs_of(const HeapStep& step) { return step.heap->sites[step.site].costs; }

}  // namespace

ProcessHeap replay_heap(std::vector<HeapStep> steps) {
  std::stable_sort(steps.begin(), steps.end(),
                   [](const HeapStep& a, const HeapStep& b) { return a.event->time_ns < b.event->time_ns; });
  ProcessHeap whole;
  std::unordered_map<uint64_t, size_t> live;
  std::unordered_map<const ThreadAllocations*, size_t> newest;
  std::vector<size_t> freed_at(steps.size(), steps.size());
  int64_t live_bytes = 0;
  int64_t most = 0;
  size_t peak_at = 0;
  for (size_t at = 0; at < steps.size(); ++at) {
    const HeapStep& step = steps[at];
    const HeapEvent& event = *step.event;
    if (event.address == 0) continue;  // A failed allocation, or free(NULL).
    // An address that is handed out again was freed, even if no event says so.
    const auto block = live.find(event.address);
    if (block != live.end()) {
      live_bytes -= steps[block->second].event->size;
      freed_at[block->second] = at;
      ++step.heap->frees;
      if (steps[block->second].heap == step.heap && newest[step.heap] == block->second)
        ++costs_of(steps[block->second]).temporaries;
      live.erase(block);
    } else if (event.is_free) {
      ++*step.heap->unknown_frees;
    }
    if (!event.is_free) {
      newest[step.heap] = live[event.address] = at;
      live_bytes += event.size;
      costs_of(step) += HeapCosts{.allocs = 1, .alloc_bytes = event.size};
      ++step.heap->sites[step.site]
            .sizes[static_cast<int64_t>(std::bit_ceil<uint64_t>(std::min(event.size, int64_t{1} << 62)))];
    }
    if (live_bytes > whole.peak_bytes) {
      whole.peak_bytes = live_bytes;
      whole.peak_time_ns = event.time_ns;
      peak_at = at;
    }
    most = std::max(most, live_bytes);
    if (at % (steps.size() / kCurveSamples + 1) == 0 || at + 1 == steps.size()) {
      whole.curve.push_back({event.time_ns, live_bytes, std::exchange(most, live_bytes)});
    }
  }
  for (size_t at = 0; at < steps.size(); ++at) {
    const HeapEvent& event = *steps[at].event;
    if (event.is_free || event.address == 0) continue;
    if (freed_at[at] == steps.size()) costs_of(steps[at]) += HeapCosts{.leaks = 1, .leaked_bytes = event.size};
    if (at <= peak_at && freed_at[at] > peak_at) costs_of(steps[at]).peak_bytes += event.size;
  }
  return whole;
}

}  // namespace hperf::importer
