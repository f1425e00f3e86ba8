#pragma once

#include <vector>

#include "collector/input/since.h"

namespace hperf::input {

// Takes from a thread's totals those of its earlier reading or, from a sum, those of all that it holds. Counts are
// exact. Returns whether any call, block, sample or wait is left.
bool subtract_threads(ThreadProfile& later, const std::vector<const ThreadProfile*>& earlier, SinceOptions options);

}  // namespace hperf::input
