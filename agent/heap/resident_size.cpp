#include "agent/heap/resident_size.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <iterator>

#include "agent/base/files.h"
#include "agent/base/memory.h"
#include "agent/base/own_descriptors.h"
#include "agent/launch/confinement.h"

namespace hperf::agent {
namespace {

long read_statm() {
  char fields[128] = {};
  if (const long result = read_file("/proc/thread-self/statm", fields); result < 0) return result;
  long pages = 0;
  if (const char* second = std::strchr(fields, ' ')) std::from_chars(second + 1, std::end(fields), pages);
  return pages;
}

}  // namespace

uint64_t read_resident_bytes() {
  if (system_calls_forbidden() || has_new_seccomp_filter()) return 0;
  return std::max(with_own_descriptors([] { return read_statm(); }), 0L) * page_size();
}

}  // namespace hperf::agent
