// Other writers' files, which have events and nothing else: see "Plain hperf" in docs/report-format.md.
#pragma once

#include <vector>

#include "collector/report/allowance.h"
#include "collector/report/report.h"

namespace hperf::importer {

// Finds the threads in the files of one process, and gives each the functions, rows and heap that hperf's own reports
// carry. The files are taken together because one thread frees what another allocated. A result without `has_totals`
// has nothing to add but its warnings. Throws InputError.
std::vector<report::Report> import_plain_reports(std::vector<report::Report> files, report::MemoryAllowance& memory);

}  // namespace hperf::importer
