#pragma once

#include <filesystem>

namespace hperf::launch {

// libagent.so beside this program, or where the install step puts it. Throws InputError.
std::filesystem::path find_agent();

}  // namespace hperf::launch
