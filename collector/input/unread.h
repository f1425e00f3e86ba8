// Signs that a folder's reports are not all that ran.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace hperf::input {

// A sentence for each recording in a run's folder that has not become reports, and for each run that began from
// `first_ns` to `last_ns` and could not be recorded.
std::vector<std::string> unread_in_run_folder(const std::filesystem::path& folder, int64_t first_ns, int64_t last_ns);

// The same for what began after `first_ns` in a folder of run folders, where an empty one counts too.
std::vector<std::string> unread_under(const std::filesystem::path& folder, int64_t first_ns);

}  // namespace hperf::input
