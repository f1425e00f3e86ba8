#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <vector>

#include "collector/model/frames.h"

namespace hperf {
inline namespace model {

// One stack that allocated. Its innermost frame called the allocator.
struct Site : Stack {
  bool runtime = false;  // A one-time buffer of the C or C++ runtime: not a leak of the user's.
  HeapCosts costs;
  std::map<int64_t, int64_t> sizes;  // Largest size of a class -> blocks.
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
  std::vector<Site> sites;
  std::vector<PeakShare> peak_shares;  // Of every process, not only the largest.
};

struct HeapSample {
  int64_t time_ns = 0;
  int64_t live_bytes = 0;
  int64_t max_bytes = 0;  // Since the sample before.
  std::optional<int64_t> resident_bytes;
};

struct ProcessHeap {
  int64_t peak_bytes = 0;
  int64_t peak_error_bytes = 0;
  std::optional<int64_t> peak_time_ns;
  std::vector<HeapSample> curve;
};

}  // namespace model
}  // namespace hperf
