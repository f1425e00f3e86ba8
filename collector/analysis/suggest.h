#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collector/model/profile.h"

namespace hperf::analysis {

// How to instrument less. Functions are listed with the most called first.
struct Suggestion {
  int64_t calls = 0;
  int64_t filtered_calls = 0;  // The reports do not name their functions.
  double call_cost_ns = 0;
  int64_t program_ns = 0;
  std::vector<std::string> excluded_files;
  std::vector<std::string> excluded_names;
  std::vector<Index> dropped;     // All that gcc's flags drop, those that merely share a file or part of a name too.
  std::vector<Index> unnameable;  // Hot and tiny, but no flag drops them without dropping a function that matters.
  int64_t dropped_calls = 0;
  int64_t tiny_calls = 0;  // The most that instrumenting after inlining can be expected to drop.
};

// Throws InputError if the run has no calibrated calls.
Suggestion suggest_instrumentation(const Profile& profile);

// One line that needs no quoting in a shell or a makefile.
std::string gcc_flags(const Suggestion& suggestion);
std::string clang_flags();

}  // namespace hperf::analysis
