// A row of the table of settings, as the help, the man page and the completions show it.
#pragma once

#include <string>
#include <vector>

#include "agent/format/setting.h"

namespace hperf::cli {

std::vector<std::string> choices_of(const format::Setting& setting);
// Such as "on|off" or "FOLDER".
std::string placeholder_of(const format::Setting& setting);
std::string help_of(const format::Setting& setting);

}  // namespace hperf::cli
