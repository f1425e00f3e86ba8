#pragma once

#include <fnmatch.h>

#include <string>

namespace hperf {
inline namespace support {

// Whether the text is the pattern itself, as `operator*` is, or matches it as a shell wildcard.
inline bool matches(const std::string& pattern, const std::string& text) {
  return pattern == text || fnmatch(pattern.c_str(), text.c_str(), 0) == 0;
}

// Whether some part of the text matches.
inline bool matches_part(const std::string& pattern, const std::string& text) {
  return text.find(pattern) != std::string::npos || matches("*" + pattern + "*", text);
}

}  // namespace support
}  // namespace hperf
