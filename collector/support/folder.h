#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace hperf {
inline namespace support {

// None if the folder cannot be read.
std::vector<std::string> names_in(const std::filesystem::path& folder);

// When it was last written, in nanoseconds since 1970; 0 if it is not there.
int64_t written_ns(const std::filesystem::path& path);

// The first few kilobytes, unpacked if it is gzipped, or nothing. Follows no symbolic link.
std::string start_of_file(const std::filesystem::path& path);

// Creates `parent/STEM-N` with the lowest free N or, with `plain_first` and if it is free, `parent/STEM`.
// Throws InputError.
std::filesystem::path create_new_folder(const std::filesystem::path& parent, const std::string& stem, bool plain_first);

}  // namespace support
}  // namespace hperf
