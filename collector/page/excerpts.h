// Which lines of a source file belong to a function. Reports do not say where one ends, so the text must. In doubt an
// excerpt is too short rather than too long.
#pragma once

#include <cstddef>
#include <span>
#include <string>

namespace hperf::page {

inline constexpr size_t kMaxFunctionLines = 500;
inline constexpr size_t kContextLines = 2;

// Positions in the lines, both inclusive.
struct Excerpt {
  size_t first;
  size_t last;
  bool cut = false;  // The function goes on, or may.
};

// The function that is defined at `lines[at]`, with the comment or template head above it.
Excerpt function_excerpt(std::span<const std::string> lines, size_t at);

// `lines[at]` with its neighbours in the same function.
Excerpt line_excerpt(std::span<const std::string> lines, size_t at);

}  // namespace hperf::page
