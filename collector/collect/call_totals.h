// A thread's call tree as its report shows it: one row a path of functions, with open calls counted, sampled calls
// estimated and the profiler's cost taken out.
#pragma once

#include <cstdint>
#include <vector>

#include "collector/collect/image.h"

namespace hperf {

inline constexpr int64_t kNotMeasured = -1;

struct Timing {
  int64_t self_ns = 0;
  int64_t total_ns = 0;
};

struct TreeRow {
  uint32_t parent;    // an earlier row, or kNoIndex
  uint32_t function;  // in the FunctionTable
  int64_t calls = 0;
  Timing corrected;
  Timing raw;
};

struct CounterColumn {
  std::vector<int64_t> corrected;
  std::vector<int64_t> raw;
};

// A call that was open at the thread's end.
struct OpenFrame {
  uint32_t function;
  format::Ticks start;
  bool inherited;
  int64_t overhead_ns = kNotMeasured;
  double ticks_in_callees = kNotMeasured;
};

struct LatencyRow {
  uint32_t function;
  int64_t raw_ns;
  int64_t ns;
  int64_t calls;
};

struct CallTotals {
  LargeVector<TreeRow> rows;
  std::vector<bool> estimated;          // for each row
  std::vector<CounterColumn> counters;  // those of the header, and then cpu-time
  std::vector<uint32_t> row_of_node;    // for an excluded node, that of its nearest ancestor or kNoIndex
  std::vector<OpenFrame> open;          // outermost first
  std::vector<LatencyRow> latency;      // by function, then by raw_ns
  int64_t calls = 0;
  int64_t overhead_ns = 0;
  uint32_t marker_row = kNoIndex;  // of `[paths not kept]`

  bool is_flat(size_t row) const { return marker_row != kNoIndex && rows[row].parent == marker_row; }
};

CallTotals total_calls(const Image& image, const CapturedThread& thread, FunctionTable& functions);

}  // namespace hperf
