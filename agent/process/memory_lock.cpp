#include "agent/process/memory_lock.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cerrno>
#include <charconv>

#include "agent/base/memory.h"
#include "agent/base/next.h"
#include "agent/base/own_descriptors.h"
#include "agent/base/own_mappings.h"
#include "agent/calls/hook_state.h"

namespace hperf::agent {
namespace {

// Calls `visit(start, end)` for each line of /proc/self/maps. Returns 0 or -errno.
template <class Visit>
long for_each_mapping(Visit visit) {
  const long file = sys(SYS_openat, AT_FDCWD, "/proc/thread-self/maps", O_RDONLY | O_CLOEXEC);
  if (file < 0) return file;
  char block[256] = {}, line_start[40] = {};
  size_t column = 0;
  for (long size = 0; (size = sys(SYS_read, file, block, sizeof block)) > 0;) {
    for (const char letter : std::string_view(block, size)) {
      if (column < sizeof line_start) line_start[column++] = letter;
      if (letter != '\n') continue;
      uintptr_t start = 0, end = 0;
      const char* dash = std::from_chars(line_start, line_start + column, start, 16).ptr;
      std::from_chars(dash + 1, line_start + column, end, 16);
      if (static_cast<intptr_t>(start) > 0) visit(start, end);  // not the kernel's own page
      column = 0;
    }
  }
  return sys(SYS_close, file);
}

// The same, for the parts of them that are not the agent's. The kernel merges neighbours, whoever made them.
template <class Visit>
long for_each_programs_range(Visit visit) {
  return with_own_descriptors([&] {
    return with_own_mappings([&](std::span<const AddressRange> own) {
      return for_each_mapping([&](uintptr_t start, uintptr_t end) {
        for (; !own.empty() && own.front().start < end; own = own.subspan(1)) {
          if (start < own.front().start) visit(start, own.front().start - start);
          start = std::max(start, own.front().end());
          if (start > end) break;
        }
        if (start < end) visit(start, end - start);
      });
    });
  });
}

// The kernel has refused because the whole address space is above the limit.
int lock_range_by_range(int flags) {
  rlimit limit{};
  sys(SYS_prlimit64, 0, RLIMIT_MEMLOCK, 0, &limit);
  size_t total = 0;
  if (for_each_programs_range([&](uintptr_t, size_t size) { total += size; }) < 0 || total > limit.rlim_cur) return -1;
  // As in mlockall, it is no error that some pages cannot be brought in.
  const int manner = (flags & MCL_ONFAULT) != 0 ? MLOCK_ONFAULT : 0;
  for_each_programs_range([&](uintptr_t start, size_t size) { sys(SYS_mlock2, start, size, manner); });
  return (flags & MCL_FUTURE) != 0 ? next().mlockall(flags & ~MCL_CURRENT) : 0;
}

}  // namespace

int lock_programs_memory(int flags) {
  if (system_calls_forbidden()) return next().mlockall(flags);
  const InsideAgent inside;
  if ((flags & MCL_FUTURE) != 0) note_locking_of_new_mappings();
  const int saved_errno = errno;
  if (next().mlockall(flags) != 0) {
    if (errno != ENOMEM || lock_range_by_range(flags) != 0) return -1;
    errno = saved_errno;
  }
  with_own_mappings([](std::span<const AddressRange> own) {
    for (const AddressRange range : own) sys(SYS_munlock, range.start, range.size);
    return 0L;
  });
  return 0;
}

}  // namespace hperf::agent
