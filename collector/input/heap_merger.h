#pragma once

#include <map>
#include <optional>
#include <tuple>

#include "collector/input/frame_merger.h"
#include "collector/model/thread_profile.h"

namespace hperf::input {

// Sums threads' heaps. Processes peak at different times, so only the largest one's sites keep their share of the peak.
class HeapMerger {
 public:
  // Returns whether the process takes over as the largest, so that all shares so far are void.
  bool offer_peak(Index process, int64_t peak_bytes);
  void offer_mapped_peak(Index process, int64_t peak_bytes);
  HeapCosts costs_of(const Site& site, Index process) const;
  void add(const ThreadAllocations& heap, Index process, const Renumbering& renumber);
  std::optional<Heap> take();

 private:
  Heap heap_;
  std::map<std::tuple<Index, Index, bool, bool, Index>, Index> sites_;
};

}  // namespace hperf::input
