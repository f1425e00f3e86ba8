#pragma once

#include <cstddef>
#include <functional>

#include "collector/model/thread_profile.h"
#include "collector/report/json_file.h"

namespace hperf::report {

// Writes the members of a report's `events`. Calls `advance(events)` as it goes.
void write_events(const ThreadProfile& profile, JsonFile& out, const std::function<void(size_t)>& advance);

}  // namespace hperf::report
