#pragma once

#include <functional>
#include <vector>

#include "collector/input/allowance.h"
#include "collector/input/report.h"

namespace hperf {

// Gives the plain hperf files of one process the functions, tree and heap that hperf's own reports carry.
// They are taken together because one thread frees what another allocated.
void total_plain_reports(std::vector<Report> files, MemoryAllowance& memory, const std::function<void(Report)>& take);

}  // namespace hperf
