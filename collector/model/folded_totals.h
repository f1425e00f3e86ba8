// What folded recursion adds to a function's total is corrected apart from the tree, so the two can be at odds.
#pragma once

#include <vector>

#include "collector/model/profile.h"

namespace hperf {
inline namespace model {

// Keeps each such total between the time on the function's own paths and the totals of its callers.
void bound_folded_totals(const Profile& profile, std::vector<Costs>& by_function);

}  // namespace model
}  // namespace hperf
