#pragma once

#include "collector/input/report.h"

namespace hperf {

// Pairs a report's enters and leaves into `report.thread.timeline`, and gives the events' memory back. Events that do
// not nest are mended, with a warning. A call without a function id gets a function of its name.
// The timeline's counters are in the order of `report.events.counter_names`.
void build_timeline(Report& report);

}  // namespace hperf
