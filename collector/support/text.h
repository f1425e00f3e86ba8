#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace hperf {

// Users' text as one harmless line: control characters, direction overrides and invalid UTF-8 become \xNN.
std::string printable(std::string_view text);

// Terminal columns that printable text takes.
size_t display_width(std::string_view text);

// Printable text cut to `width` columns, with "…" in place of its middle.
std::string shorten(std::string_view text, size_t width);

// A word, or a list of words, as a POSIX shell would need it typed.
std::string shell_quote(std::string_view word);
std::string shell_join(const std::vector<std::string>& words);

// Prints "hperf: MESSAGE" on stderr, made printable.
void print_notice(std::string_view message);

}  // namespace hperf
