#include "agent/base/memory.h"

#include <sys/auxv.h>
#include <sys/mman.h>

#include "agent/base/atomic.h"
#include "agent/platform/syscall.h"

namespace hperf {
namespace {

constexpr size_t kSealedReserveBytes = size_t{128} << 20;

char* reserve;
size_t reserve_used;

}  // namespace

size_t page_size() {
  static size_t size;
  if (load_relaxed(size) == 0) store_relaxed(size, getauxval(AT_PAGESZ));
  return load_relaxed(size);
}

void* allocate_private(size_t size) {
  size = round_up(size, page_size());
  if (is_sealed()) {
    const size_t end = atomic_add(reserve_used, size);
    return reserve != nullptr && end <= kSealedReserveBytes ? reserve + end - size : nullptr;
  }
  const long address =
      sys(SYS_mmap, 0, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return address < 0 ? nullptr : reinterpret_cast<void*>(address);
}

void release_private(void* memory, size_t size) {
  if (memory != nullptr && !is_sealed()) sys(SYS_munmap, memory, size);
}

void seal() {
  if (is_sealed()) return;
  reserve = static_cast<char*>(allocate_private(kSealedReserveBytes));
  store_release(g_sealed, true);
}

}  // namespace hperf
