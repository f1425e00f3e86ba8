#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collector/model/profile.h"

namespace hperf::analysis {

struct StackEntry {
  Index function = kNone;
  std::string file;  // Where it was at, or else where it is defined. Empty if unknown.
  int32_t line = 0;
  bool inlined = false;
};

// A stack spelt out, innermost first: its unwound frames and then its instrumented path, at most `limit` in all.
std::vector<StackEntry> stack_entries(const Profile& profile, const Stack& stack, size_t limit = 256);

struct PathStep {
  Index function = kNone;
  int32_t line = 0;  // In the function's own file: where it was at, or else where it is defined.
};

// The path of the tree's node that holds the costs of a sample or a wait, innermost first.
std::vector<PathStep> path_with_lines(const Profile& profile, const Stack& stack, size_t limit = SIZE_MAX);

// The position in a stack of the user's nearest function. Without one, it is the nearest outside the standard
// library, or else the innermost. A stack of the profile is never empty.
size_t nearest_user_entry(const Profile& profile, const std::vector<StackEntry>& stack);

}  // namespace hperf::analysis
