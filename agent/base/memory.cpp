#include "agent/base/memory.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include "agent/base/atomic.h"
#include "agent/base/own_mappings.h"
#include "agent/platform/syscall.h"

namespace hperf::agent {
namespace {

constexpr size_t kReserveBytes = size_t{128} << 20;

char* reserve;
size_t reserve_size;
size_t reserve_used;
bool new_mappings_are_locked;

}  // namespace

size_t page_size() {
  static size_t size;
  if (load_relaxed(size) == 0) store_relaxed(size, getauxval(AT_PAGESZ));
  return load_relaxed(size);
}

void* map_unlocked(size_t size, int flags, long file, size_t offset) {
  // A mapping that has been unlocked stays so as it grows.
  const bool would_be_locked = load_relaxed(new_mappings_are_locked);
  const size_t first_size = would_be_locked ? page_size() : size;
  long address = sys(SYS_mmap, 0, first_size, PROT_READ | PROT_WRITE, flags, file, offset);
  if (address >= 0 && would_be_locked) {
    const long first_page = address;
    sys(SYS_munlock, first_page, first_size);
    address = sys(SYS_mremap, first_page, first_size, size, MREMAP_MAYMOVE);
    if (address < 0) sys(SYS_munmap, first_page, first_size);
  }
  return address < 0 ? nullptr : reinterpret_cast<void*>(address);
}

void* map_anonymous(size_t size) { return map_unlocked(size, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0); }

void note_locking_of_new_mappings() { store_relaxed(new_mappings_are_locked, true); }

void* allocate_private(size_t size) {
  size = round_up(size, page_size());
  if (system_calls_forbidden()) {
    const size_t end = atomic_add(reserve_used, size);
    return end <= reserve_size ? reserve + end - size : nullptr;
  }
  void* memory = fits_own_share(size) ? map_anonymous(size) : nullptr;
  if (memory == nullptr || add_own_mapping(memory, size)) return memory;
  sys(SYS_munmap, memory, size);
  return nullptr;
}

void release_private(void* memory, size_t size) {
  if (memory == nullptr || system_calls_forbidden()) return;
  remove_own_mapping(memory);
  sys(SYS_munmap, memory, size);
}

void forbid_system_calls() {
  if (system_calls_forbidden()) return;
  for (size_t size = kReserveBytes; reserve == nullptr && size >= page_size(); size /= 2) {
    reserve = allocate_array<char>(size);
    reserve_size = reserve != nullptr ? size : 0;
  }
  store_release(g_system_calls_forbidden, true);
}

}  // namespace hperf::agent
