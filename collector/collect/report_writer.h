// Writes the files of docs/report-format.md.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "collector/collect/image.h"

namespace hperf {

class Log;

// One report a thread. Throws InputError.
void write_reports(const Image& image, const std::vector<std::string>& notes, const std::filesystem::path& folder,
                   Log& log);

// How each of an image's reports says that it is one. This lies within the first kilobyte.
std::string image_id_json(const std::string& image_id);

}  // namespace hperf
