// The parts of a report that describe its image, not its thread.
#pragma once

#include <string>
#include <vector>

#include "collector/collect/capture.h"

namespace hperf {

std::string process_json(const Capture& capture, const std::vector<std::string>& notes);
std::string ticks_json(const Capture& capture);

}  // namespace hperf
