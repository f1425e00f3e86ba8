#pragma once

#include <vector>

#include "collector/input/report.h"

namespace hperf {

// Gives the plain hperf files of one process the functions, tree and heap that hperf's own reports carry.
// They are taken together because one thread frees what another allocated.
std::vector<Report> total_plain_reports(std::vector<Report> files);

}  // namespace hperf
