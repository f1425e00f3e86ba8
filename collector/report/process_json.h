// The parts of a report that describe its image, not its thread.
#pragma once

#include <string>
#include <vector>

#include "collector/model/profile.h"

namespace hperf::report {

std::string process_json(const Process& process);
std::string ticks_json(const std::vector<Tick>& ticks);

}  // namespace hperf::report
