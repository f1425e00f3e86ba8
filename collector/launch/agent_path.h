#pragma once

#include <filesystem>
#include <string>

namespace hperf::launch {

// libagent.so beside this program, or where the install step puts it. Throws InputError.
std::filesystem::path find_library(const std::string& name);
std::filesystem::path find_agent();

}  // namespace hperf::launch
