// Why two sides of a diff may not be comparable.
#pragma once

#include <string>
#include <vector>

#include "collector/analysis/diff.h"

namespace hperf::analysis {

// Sentences about crashes, losses and different programs. The diff's functions must have been compared.
std::vector<std::string> find_caveats(const std::vector<Profile>& before, const std::vector<Profile>& after,
                                      const Diff& diff);

}  // namespace hperf::analysis
