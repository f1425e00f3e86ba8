// CPU time by source line.
#pragma once

#include <vector>

#include "collector/analysis/stacks.h"

namespace hperf::analysis {

struct HotLine {
  StackEntry place;  // With no file where the line is not known.
  int64_t cpu_ns = 0;
  int64_t samples = 0;
  std::vector<Index> stacks;  // In Profile::samples.
};

// The hottest first. With `fold`, time in the standard library and in code without lines goes to the line that called
// it.
std::vector<HotLine> hot_lines(const Profile& profile, bool fold);

}  // namespace hperf::analysis
