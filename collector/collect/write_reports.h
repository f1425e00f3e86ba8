#pragma once

#include <filesystem>

#include "collector/totals/named_image.h"

namespace hperf::collect {

// One report a thread. Throws InputError.
void write_reports(const totals::NamedImage& image, const std::filesystem::path& folder, const Log& log);

}  // namespace hperf::collect
