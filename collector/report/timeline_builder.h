#pragma once

#include "collector/report/report.h"

namespace hperf::report {

// Pairs a report's enters and leaves into `report.profile.thread.timeline`, and gives the events' memory back. Events
// that do not nest are mended, with a warning. A call without a function id gets a function of its name.
void build_timeline(Report& report);

}  // namespace hperf::report
