#pragma once

#include <cstdint>

#include "collector/report/json_stream.h"
#include "collector/report/report.h"

namespace hperf::report {

// Reads the list that comes next into `report.events`, and gives its length.
int64_t read_events(JsonStream& stream, Report& report);

}  // namespace hperf::report
