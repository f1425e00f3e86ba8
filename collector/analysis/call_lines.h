// The source lines at which functions are called.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "collector/analysis/stacks.h"

namespace hperf::analysis {

// By caller and callee. The line with the most CPU time comes first.
using CallLines = std::map<std::pair<Index, Index>, std::vector<StackEntry>>;

// For the calls of these functions. One that the standard library makes is also listed for the caller above that.
CallLines find_call_lines(const Profile& profile, const std::vector<Index>& callees);

}  // namespace hperf::analysis
