#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace hperf {

inline constexpr size_t kMaxTextFileBytes = size_t{16} << 20;
inline constexpr size_t kMaxTextFileLines = 1'000'000;

std::string_view trim(std::string_view text);

// The trimmed lines of a text file. Throws InputError.
std::vector<std::string> read_lines(const std::filesystem::path& path);

struct Rule {
  std::string text;
  std::string origin;  // "budgets.txt:3"
};

// The lines of a file of settings, without blank ones and without comments, which start with "#".
std::vector<Rule> read_rules(const std::filesystem::path& path);

}  // namespace hperf
