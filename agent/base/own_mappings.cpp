#include "agent/base/own_mappings.h"

#include <dlfcn.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <cerrno>

#include "agent/base/brief_lock.h"
#include "agent/base/loaded_module.h"
#include "agent/base/memory.h"
#include "agent/platform/syscall.h"

namespace hperf::agent {
namespace {

constexpr size_t kSharesInLimit = 8;
// Enough for a small program's whole recording.
constexpr size_t kLeastShare = size_t{2} << 20;

BriefLock lock;
AddressRange first_ranges[64];
AddressRange* ranges = first_ranges;  // in no order
size_t capacity = std::size(first_ranges);
size_t range_count;
size_t total_bytes;

rlim_t address_space_limit() {
  rlimit space{RLIM_INFINITY, RLIM_INFINITY}, data = space;
  if (system_calls_forbidden()) return RLIM_INFINITY;
  sys(SYS_prlimit64, 0, RLIMIT_AS, 0, &space);
  sys(SYS_prlimit64, 0, RLIMIT_DATA, 0, &data);
  return std::min(space.rlim_cur, data.rlim_cur);
}

bool grow() {
  const size_t bytes = round_up(4 * capacity * sizeof *ranges, page_size());
  auto* larger = static_cast<AddressRange*>(map_anonymous(bytes));
  if (larger == nullptr) return false;
  std::copy_n(ranges, range_count, larger);
  // The old list stays mapped: another thread may fork at any moment.
  ranges = larger;
  capacity = bytes / sizeof *ranges;
  ranges[range_count++] = {reinterpret_cast<uintptr_t>(larger), bytes};
  return true;
}

}  // namespace

bool has_address_space_limit() { return address_space_limit() != RLIM_INFINITY; }

bool fits_own_share(size_t more_bytes) {
  const size_t wanted = load_relaxed(total_bytes) + more_bytes;
  return wanted <= kLeastShare || wanted <= address_space_limit() / kSharesInLimit;
}

bool add_own_mapping(const void* start, size_t size) {
  const Locked locked(lock);
  if (!locked || (range_count == capacity && !grow())) return false;
  ranges[range_count++] = {reinterpret_cast<uintptr_t>(start), size};
  atomic_add(total_bytes, size);
  return true;
}

void remove_own_mapping(const void* start) {
  const Locked locked(lock);
  // The newest are the likeliest to go.
  for (size_t index = range_count; locked && index-- > 0;) {
    if (ranges[index].start != reinterpret_cast<uintptr_t>(start)) continue;
    atomic_add(total_bytes, -ranges[index].size);
    ranges[index] = ranges[--range_count];
    return;
  }
}

AddressRange add_own_module(const void* address_within) {
  const AddressRange module = range_of_module(address_within);
  const size_t size = round_up(module.size, page_size());
  if (size != 0 && add_own_mapping(reinterpret_cast<const void*>(module.start), size)) atomic_add(total_bytes, -size);
  return module;
}

long run_with_own_mappings(long (*work)(std::span<const AddressRange>, void*), void* argument) {
  const Locked locked(lock);
  if (!locked) return -EDEADLK;
  std::sort(ranges, ranges + range_count, [](AddressRange a, AddressRange b) { return a.start < b.start; });
  return work({ranges, range_count}, argument);
}

void unlock_own_mappings() { lock = {}; }

}  // namespace hperf::agent
