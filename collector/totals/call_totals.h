// A thread's call tree as its profile has it: one row a path of functions, with open calls counted, sampled calls
// estimated and the profiler's cost taken out.
#pragma once

#include <cstdint>
#include <vector>

#include "collector/model/thread_profile.h"
#include "collector/totals/named_image.h"

namespace hperf::totals {

// A call that was open at the thread's end.
struct OpenFrame {
  Index function;
  format::Ticks start;
  bool inherited;
  int64_t overhead_ns = kNotMeasured;
  double ticks_in_callees = kNotMeasured;
};

struct FunctionBucket {
  Index function;
  int64_t raw_ns;
  int64_t ns;
  int64_t calls;
};

struct CallTotals {
  LargeVector<Row> rows;                // their functions are in the FunctionTable
  std::vector<bool> estimated;          // for each row
  std::vector<CounterColumn> counters;  // those of the header, and then cpu-time
  std::vector<Index> row_of_node;       // for an excluded node, that of its nearest ancestor or kNone
  std::vector<OpenFrame> open;          // outermost first
  std::vector<FunctionBucket> latency;  // by function, then by raw_ns
  int64_t calls = 0;
  int64_t overhead_ns = 0;
  int64_t hooks_ns = 0;      // the part of that which was not measured, but calibrated
  Index marker_row = kNone;  // of `[paths not kept]`, below which each function stands under its caller
  std::vector<bool>
      in_recursion;  // for each row: its calls went on in other rows, so its total says nothing of one call

  bool is_flat_caller(Index row) const { return row != kNone && marker_row != kNone && rows[row].parent == marker_row; }
  bool is_flat(size_t row) const { return is_flat_caller(rows[row].parent); }
};

CallTotals total_calls(const NamedImage& image, size_t which, FunctionTable& functions);

}  // namespace hperf::totals
