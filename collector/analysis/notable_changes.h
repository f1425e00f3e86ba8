// What of a diff is worth showing. The terminal and the page list the same.
#pragma once

#include <cstddef>
#include <vector>

#include "collector/analysis/diff.h"

namespace hperf::analysis {

// Positions in Diff::metrics: exact ones first, and the run's wall time last.
std::vector<size_t> listed_metrics(const Diff& diff);

// Whether the function's figure at that position moved by more than noise, and says something of the function.
bool has_changed(const Diff& diff, const FunctionDiff& row, size_t which);

// The same, and by enough to matter to the run.
bool has_changed_notably(const Diff& diff, const FunctionDiff& row, size_t which);

}  // namespace hperf::analysis
