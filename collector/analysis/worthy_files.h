// From a sampled run: which source files to instrument, for exact calls where the CPU time goes.
#pragma once

#include <vector>

#include "collector/analysis/gcc_lists.h"
#include "collector/model/profile.h"

namespace hperf::analysis {

// One function for each such file, the one that takes the most CPU time with its callees; and those in that order.
std::vector<Index> leaders_of_worthy_files(const Profile& profile);

// The other files of the same programs and libraries, as far as the run and their debug data name them.
Exclusions exclude_other_files(const Profile& profile, const std::vector<Index>& leaders);

}  // namespace hperf::analysis
