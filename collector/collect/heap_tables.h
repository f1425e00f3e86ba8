// A thread's allocation sites as its report shows them: see "Heap" in docs/report-format.md.
#pragma once

#include <cstdint>
#include <string_view>
#include <utility>
#include <vector>

#include "collector/collect/call_totals.h"

namespace hperf {

struct FrameRow {
  uint32_t parent;    // or kNoIndex
  uint32_t function;  // in the FunctionTable
  uint32_t file;      // or kNoIndex
  uint32_t line;
  bool inlined;
};

struct SiteRow {
  uint32_t node;  // a row of the tree, or kNoIndex
  uint32_t frame;
  bool runtime;
  int64_t allocs = 0, alloc_bytes = 0, leaks = 0, leaked_bytes = 0, peak_bytes = 0, temporaries = 0;
  std::vector<std::pair<uint32_t, int64_t>> sizes;  // class and blocks, ascending
};

struct HeapTables {
  std::vector<FrameRow> frames;
  std::vector<std::string_view> files;
  std::vector<SiteRow> sites;
};

// `functions` holds the thread's timed functions, and gains those that were only unwound.
HeapTables tabulate_heap(const Image& image, const CapturedThread& thread, const CallTotals& totals,
                         FunctionTable& functions);

}  // namespace hperf
