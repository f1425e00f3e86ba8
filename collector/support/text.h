#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace hperf {
inline namespace support {

std::string_view trim(std::string_view text);
bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts);
std::string lower_case(std::string_view text);
// With its first letter in upper case.
std::string capitalized(std::string_view text);
std::string join(const std::vector<std::string>& parts, std::string_view separator);
// Two digits for each byte.
std::string hexadecimal(std::string_view bytes);

// Users' text as one harmless line: control characters, direction overrides and invalid UTF-8 become \xNN.
std::string printable(std::string_view text);

// Terminal columns that printable text takes.
size_t display_width(std::string_view text);

// Printable text cut to `width` columns, with "…" in place of its middle.
std::string shorten(std::string_view text, size_t width);

// A word, or a list of words, as a POSIX shell would need it typed.
std::string shell_quote(std::string_view word);
std::string shell_join(const std::vector<std::string>& words);

}  // namespace support
}  // namespace hperf
