#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "collector/model/frames.h"

namespace hperf {
inline namespace model {

// Of what a program has mapped for itself.
struct MappedSizes {
  int64_t peak_bytes = 0;  // When the most was mapped, in the process where that is largest.
  int64_t live_bytes = 0;  // At the end.

  void operator+=(const MappedSizes& other) { *this = combine(*this, other, std::plus()); }
};

// What a site did in a short stretch of time, roughly. Its steps add up to its totals.
struct SiteStep {
  int64_t start_ns = 0;
  int64_t end_ns = 0;
  int64_t allocs = 0;
  int64_t alloc_bytes = 0;
  int64_t growth_bytes = 0;
  int64_t excess_bytes = 0;  // How far the most that was live lay above what was at the end.
  Index node = kNone;        // Only on a timeline: the one that has the site's costs.
};

// One stack that allocated or mapped. Its innermost frame called the allocator, or mmap.
struct Site : Stack {
  bool runtime = false;  // A one-time buffer of the C or C++ runtime: not a leak of the user's.
  HeapCosts costs;
  std::map<int64_t, int64_t> sizes;  // Largest size of a class -> blocks.
  MappedSizes mapped;
  // For suppressions: a chain, in no order, of further frames that its instrumented path lacks. Only with leaks.
  Index off_path = kNone;
  std::vector<SiteStep> steps;  // Only in a thread's own profile. Loading moves them to its timeline.
};

// What one site had live at one process's peak.
struct PeakShare {
  Index process = kNone;
  Index site = kNone;
  int64_t bytes = 0;
};

// Summed over threads and processes.
struct Heap {
  HeapCosts totals;  // Its `peak_bytes` is that of the largest process.
  int64_t frees = 0;
  int64_t unknown_frees = 0;
  Index peak_process = kNone;
  MappedSizes mapped;  // Known if the metric "mapped-bytes" is.
  Index mapped_peak_process = kNone;
  std::vector<Site> sites;
  std::vector<PeakShare> peak_shares;  // Of every process, not only the largest.
};

struct HeapSample {
  int64_t time_ns = 0;
  int64_t live_bytes = 0;
  int64_t max_bytes = 0;  // Since the sample before.
  std::optional<int64_t> resident_bytes;
};

// The highest reading of a process's resident size, which leaves out the profiler's own memory.
struct ResidentPeak {
  int64_t bytes = 0;
  int64_t heap_bytes = 0;               // Live then, whether resident or not.
  std::optional<int64_t> mapped_bytes;  // Resident then.
  int64_t profiler_bytes = 0;           // Its own highest reading.

  // Code, stacks, globals and the allocator's spare memory. Unknown if much of the heap cannot have been resident.
  std::optional<int64_t> other_bytes() const {
    if (!mapped_bytes || bytes - *mapped_bytes < heap_bytes) return std::nullopt;
    return bytes - *mapped_bytes - heap_bytes;
  }
};

struct ProcessHeap {
  int64_t peak_bytes = 0;
  int64_t peak_error_bytes = 0;
  std::optional<int64_t> peak_time_ns;
  std::vector<HeapSample> curve;
  std::optional<int64_t> mapped_peak_bytes;
  std::optional<ResidentPeak> resident;
  std::string not_searched;  // Why its lost blocks are unknown, as in "it was killed".
};

}  // namespace model
}  // namespace hperf
