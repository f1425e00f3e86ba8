#pragma once

#include <cstdint>
#include <vector>

#include "collector/model/call_tree.h"
#include "collector/model/metric.h"

namespace hperf::analysis {

// All calls from one function to another.
struct CallEdge {
  Index caller = kNone;  // kNone for the start of a thread.
  Index callee = kNone;
  int64_t calls = 0;
  // One value for each metric, callees included. A call inside another call of the callee adds nothing, so the edges
  // into a function sum to its total.
  std::vector<int64_t> inclusive;
  bool recursive = true;  // That holds for all its calls, so its values say nothing.
};

// Ordered by caller.
std::vector<CallEdge> call_edges(const CallTree& tree, const std::vector<Metric>& metrics);

// One line of a tree as it is printed, in order.
struct TreeLine {
  Index function = kNone;
  int32_t depth = 0;
  int64_t value = 0;
  int64_t self = 0;
  int64_t calls = 0;
  bool estimated = false;
  bool self_estimated = false;
  bool cut = false;  // There is more below the greatest depth.
};

struct TreeLimits {
  int64_t least_value = 0;
  int32_t max_depth = 0;
};

// Largest first among siblings. Top-down, a row's value includes its callees. Inverted, the roots are the functions
// with their own values, and a row's children share its value out among its callers.
std::vector<TreeLine> top_down_rows(const CallTree& tree, const Metric& metric, TreeLimits limits);
std::vector<TreeLine> inverted_rows(const CallTree& tree, const Metric& metric, TreeLimits limits);

}  // namespace hperf::analysis
