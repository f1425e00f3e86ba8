#pragma once

#include <string>
#include <vector>

#include "collector/input/load.h"

namespace hperf {

// Loads what the user named: run folders or report files or, with none, the newest run under ./hperf-out/.
// Finishes abandoned recordings first, and prints the profile's warnings on stderr. Throws InputError.
Profile load_run(const std::vector<std::string>& paths, const LoadOptions& options);

}  // namespace hperf
