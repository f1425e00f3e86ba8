// Reports of a process that goes on running. Each function gives the new folder, or throws InputError.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

namespace hperf::collect {

// The folder is named after `prefix` or, if that is empty, `snapshot-N`.
std::filesystem::path snapshot_process(uint32_t pid, const std::string& prefix);
std::filesystem::path snapshot_recording(const std::filesystem::path& recording, const std::string& prefix);

}  // namespace hperf::collect
