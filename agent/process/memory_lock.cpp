#include "agent/process/memory_lock.h"

#include <sys/mman.h>
#include <sys/resource.h>

#include <cerrno>

#include "agent/base/maps_file.h"
#include "agent/base/memory.h"
#include "agent/base/next.h"
#include "agent/base/own_descriptors.h"
#include "agent/base/own_mappings.h"
#include "agent/calls/hook_state.h"

namespace hperf::agent {
namespace {

// Calls `visit(start, size)` for the mapped ranges that are not the agent's. The kernel merges neighbours, whoever made
// them. Returns 0 or -errno.
template <class Visit>
long for_each_programs_range(Visit visit) {
  return with_own_descriptors([&] {
    return with_own_mappings([&](std::span<const AddressRange> own) {
      char block[256] = {};
      return for_each_maps_line(block, [&](const MapsLine& line) {
        for_each_part_outside(line.range, own, [&](AddressRange part) { visit(part.start, part.size); });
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
