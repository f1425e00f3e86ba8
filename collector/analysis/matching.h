// Which functions of two builds are the same one.
#pragma once

#include <vector>

#include "collector/analysis/diff.h"

namespace hperf::analysis {

// Gives the row of each of a profile's functions, and adds rows for new ones.
std::vector<Index> match_functions(const Profile& profile, std::vector<FunctionDiff>& rows);

}  // namespace hperf::analysis
