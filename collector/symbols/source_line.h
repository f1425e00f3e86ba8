#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_set>

namespace hperf::symbols {

// Holds each path once, at an address that never changes.
using PathPool = std::unordered_set<std::string>;

struct SourceLine {
  std::string_view file;  // in a PathPool; empty if unknown
  uint32_t line = 0;      // 0 if unknown
};

}  // namespace hperf::symbols
