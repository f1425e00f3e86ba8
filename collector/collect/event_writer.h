#pragma once

#include <functional>

#include "collector/collect/report_file.h"
#include "collector/collect/thread_timeline.h"

namespace hperf {

// Writes the members of a report's `events`. Calls `advance(events)` as it goes.
void write_events(const Image& image, const CapturedThread& thread, const CallTotals& totals,
                  const FunctionTable& functions, const ThreadTimeline& timeline, ReportFile& out,
                  const std::function<void(size_t)>& advance);

}  // namespace hperf
