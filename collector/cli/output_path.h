#pragma once

#include <string>

#include "collector/model/profile.h"

namespace hperf::cli {

// Throws InputError if writing to `output` would destroy a report or recording, or the profile's programs or sources.
void refuse_to_overwrite_input(const std::string& output, const Profile& profile);

}  // namespace hperf::cli
