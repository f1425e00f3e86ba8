// A thread's allocation sites: see "Heap" in docs/report-format.md.
#pragma once

#include "collector/model/thread_profile.h"
#include "collector/totals/stacks.h"

namespace hperf::totals {

ThreadAllocations total_heap(const NamedImage& image, const capture::CapturedThread& thread, StackResolver& stacks);

}  // namespace hperf::totals
