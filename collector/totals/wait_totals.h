// A thread's waits, with names for what it waited for.
#pragma once

#include <string>
#include <vector>

#include "collector/model/thread_profile.h"
#include "collector/totals/time_stacks.h"

namespace hperf::totals {

// Fills the profile's waits, the open one and their timeline. The thread's times must be there already.
void total_waits(const NamedImage& image, const capture::CapturedThread& thread, TimeStacks& stacks,
                 ThreadProfile& profile);

}  // namespace hperf::totals
