#pragma once

#include <filesystem>

#include "collector/model/summary.h"

namespace hperf::importer {

// Reads what `hperf report --json` wrote. Throws InputError.
Summary read_summary(const std::filesystem::path& path);

}  // namespace hperf::importer
