// From an instrumented run: which functions to leave out.
#pragma once

#include <cstdint>
#include <vector>

#include "collector/analysis/gcc_lists.h"
#include "collector/model/profile.h"

namespace hperf::analysis {

// How to instrument less. Functions are listed with the most called first.
struct Suggestion {
  int64_t calls = 0;
  int64_t filtered_calls = 0;  // The reports do not name their functions.
  double call_cost_ns = 0;
  int64_t program_ns = 0;
  Exclusions exclusions;
  std::vector<Index> dropped;     // All that gcc's flags drop, those that merely share a file or part of a name too.
  std::vector<Index> unnameable;  // Hot and tiny, but no flag drops them without dropping a function that matters.
  int64_t dropped_calls = 0;
  int64_t tiny_calls = 0;  // The most that instrumenting after inlining can be expected to drop.
};

// Throws InputError if the reports do not say what the hooks cost.
Suggestion suggest_instrumentation(const Profile& profile);

bool has_tiny_functions_to_drop(const Profile& profile);

}  // namespace hperf::analysis
