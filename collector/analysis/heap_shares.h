#pragma once

#include <vector>

#include "collector/model/profile.h"

namespace hperf::analysis {

// What each group of functions allocated: itself and through the standard library, or with all its callees. A function
// without hooks is found in the unwound frames. The peak is its share of one process's, where that share is largest.
std::vector<HeapCosts> heap_shares(const Profile& profile, const Heap& heap, const FunctionGroups& groups,
                                   bool with_callees);

}  // namespace hperf::analysis
