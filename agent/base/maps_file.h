// A process's mappings, as the kernel lists them.
#pragma once

#include <fcntl.h>

#include <span>
#include <string_view>

#include "agent/base/address_range.h"
#include "agent/platform/syscall.h"

namespace hperf::agent {

struct MapsLine {
  AddressRange range;
  bool is_readable;
  bool is_writable;
  bool is_executable;
  bool is_shared;
  std::string_view name;  // its first letters; empty for anonymous memory
};

MapsLine parse_maps_line(std::string_view text);

// Calls `visit(line)` in the order of addresses. `block` is room to read into. Returns 0 or -errno.
template <size_t kLineBytes = 112, class Visit>
long for_each_maps_line(std::span<char> block, Visit visit, const char* path = "/proc/thread-self/maps") {
  const long file = sys(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return file;
  char text[kLineBytes] = {};
  size_t column = 0;
  long size = 0;
  while ((size = sys(SYS_read, file, block.data(), block.size())) > 0) {
    for (const char letter : block.first(size)) {
      if (letter != '\n') {
        if (column < sizeof text) text[column++] = letter;
        continue;
      }
      const MapsLine line = parse_maps_line({text, column});
      if (static_cast<intptr_t>(line.range.start) > 0) visit(line);  // not the kernel's own page
      column = 0;
    }
  }
  sys(SYS_close, file);
  return size;
}

}  // namespace hperf::agent
