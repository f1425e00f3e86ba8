#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace hperf {
inline namespace support {

inline constexpr size_t kMaxTextFileBytes = size_t{16} << 20;
inline constexpr size_t kMaxTextFileLines = 1'000'000;

// The lines of a text file, without their ends or a byte-order mark. Throws InputError.
std::vector<std::string> read_lines(const std::filesystem::path& path, size_t max_bytes = kMaxTextFileBytes);

struct Rule {
  std::string text;
  std::string origin;  // "budgets.txt:3"
};

// The lines of a file of settings, without blank ones and without comments, which start with "#".
std::vector<Rule> read_rules(const std::filesystem::path& path);

}  // namespace support
}  // namespace hperf
