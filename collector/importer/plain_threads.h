#pragma once

#include <vector>

#include "collector/report/allowance.h"
#include "collector/report/report.h"

namespace hperf::importer {

// Some writers of plain hperf put every thread's events, one thread after another, into each thread's file.
// This gives one report a thread, in which each event of the run appears once.
std::vector<report::Report> separate_plain_threads(std::vector<report::Report> files, report::MemoryAllowance& memory);

}  // namespace hperf::importer
