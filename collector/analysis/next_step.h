// What to do after a report. The steps climb from any binary's samples, over exact calls, to lean timing.
#pragma once

#include <string>

#include "collector/model/profile.h"

namespace hperf::analysis {

// The end of a sentence that starts with "Next:". `run` names the run in a command, after a space, or is empty.
std::string next_step(const Profile& profile, bool shows_lines, const std::string& run);

}  // namespace hperf::analysis
