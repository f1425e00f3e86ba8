#include "agent/base/maps_file.h"

#include <algorithm>
#include <charconv>

namespace hperf::agent {
namespace {

std::string_view take_field(std::string_view& text) {
  const std::string_view field(text.data(), std::min(text.find(' '), text.size()));
  text.remove_prefix(std::min(text.find_first_not_of(' ', field.size()), text.size()));
  return field;
}

}  // namespace

MapsLine parse_maps_line(std::string_view text) {
  const std::string_view addresses = take_field(text), rights = take_field(text);
  for (int skipped = 0; skipped < 3; ++skipped) take_field(text);  // the offset, the device and the inode
  uintptr_t start = 0, end = 0;
  const char* dash = std::from_chars(addresses.begin(), addresses.end(), start, 16).ptr;
  if (dash == addresses.end() || rights.size() != 4) return {};
  std::from_chars(dash + 1, addresses.end(), end, 16);
  return {range_between(start, end), rights[0] == 'r', rights[1] == 'w', rights[2] == 'x', rights[3] == 's', text};
}

}  // namespace hperf::agent
