#pragma once

#include <span>
#include <string_view>

namespace hperf::page {

struct Asset {
  std::string_view path;  // Under collector/viewer.
  std::string_view text;
};

// The page's sources. embed.cmake defines this at build time.
std::span<const Asset> page_assets();

}  // namespace hperf::page
