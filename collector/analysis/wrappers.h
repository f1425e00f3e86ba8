// Functions that only allocate on their callers' behalf, so that tables of sites name the caller.
#pragma once

#include <string>
#include <vector>

#include "collector/analysis/stacks.h"

namespace hperf::analysis {

// Takes the functions that these patterns name for wrappers. Returns the patterns that name none.
std::vector<std::string> mark_wrappers(Profile& profile, const std::vector<std::string>& patterns);

// As `nearest_user_entry`, but past wrappers, both marked and well-known ones, unless there is nothing else.
size_t allocating_entry(const Profile& profile, const std::vector<StackEntry>& stack);

// A function that makes nearly all allocations for many callers, or a chain of such, innermost first. In a stripped
// program it may also be a few nameless functions that share the work, as xmalloc, xcalloc and xrealloc do.
struct LikelyWrapper {
  std::vector<Index> functions;  // Empty if there is none.
  int64_t allocs = 0;
  int64_t callers = 0;
  bool is_chain = true;
};

LikelyWrapper find_likely_wrapper(const Profile& profile);

}  // namespace hperf::analysis
