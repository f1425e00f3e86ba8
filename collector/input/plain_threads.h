#pragma once

#include <vector>

#include "collector/input/allowance.h"
#include "collector/input/report.h"

namespace hperf {

// Some writers of plain hperf put every thread's events, one thread after another, into each thread's file.
// This gives one report a thread, in which each event of the run appears once.
std::vector<Report> separate_plain_threads(std::vector<Report> files, MemoryAllowance& memory);

}  // namespace hperf
