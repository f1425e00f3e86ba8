// The calls by which a program maps memory for itself.
#include "agent/base/next.h"
#include "shim/export.h"
#include "shim/mapping.h"

namespace hperf::agent {
namespace {

using NextMapping = MappingWrappers<g_next>;

uintptr_t libcs_break() { return reinterpret_cast<uintptr_t>(next().sbrk(0)); }

}  // namespace

[[gnu::noinline]] long make_mapping_call(long number, long a, long b, long c, long d, long e, long f) {
  const Registers caller = caller_registers();
  const auto call = [&] { return next().syscall(number, a, b, c, d, e, f); };
  switch (number) {
    case SYS_mmap: return map_memory(caller, b, static_cast<int>(c), call);
    case SYS_munmap: return unmap_memory(caller, a, b, call);
    case SYS_mremap: return remap_memory(caller, a, b, c, static_cast<int>(d), call);
    case SYS_mprotect: return protect_memory(caller, a, b, static_cast<int>(c), call);
    default:
      return a == 0 ? call()
                    : move_break(
                          caller, [] { return uintptr_t(sys(SYS_brk, 0)); }, a, call);
  }
}

}  // namespace hperf::agent

using hperf::caller_registers;
using hperf::agent::libcs_break;
using hperf::agent::move_break;
using hperf::agent::next;
using hperf::agent::NextMapping;

HPERF_EXPORT void* wrap_mremap(void* start, size_t size, size_t new_size, int flags, void* new_start) asm("mremap");

void* wrap_mremap(void* start, size_t size, size_t new_size, int flags, void* new_start) {
  return next(), NextMapping::mremap(start, size, new_size, flags, new_start);
}

extern "C" {

HPERF_EXPORT void* mmap(void* start, size_t size, int protection, int flags, int file, off_t offset) noexcept {
  return next(), NextMapping::mmap(start, size, protection, flags, file, offset);
}

HPERF_EXPORT void* mmap64(void* start, size_t size, int protection, int flags, int file, off_t offset) noexcept {
  return next(), NextMapping::mmap(start, size, protection, flags, file, offset);
}

HPERF_EXPORT int munmap(void* start, size_t size) noexcept { return next(), NextMapping::munmap(start, size); }

HPERF_EXPORT int mprotect(void* start, size_t size, int protection) noexcept {
  return next(), NextMapping::mprotect(start, size, protection);
}

HPERF_EXPORT void* sbrk(intptr_t change) noexcept {
  if (change == 0) return next().sbrk(0);
  return reinterpret_cast<void*>(
      move_break(caller_registers(), libcs_break, libcs_break() + change, [&] { return next().sbrk(change); }));
}

HPERF_EXPORT int brk(void* end) noexcept {
  return static_cast<int>(
      move_break(caller_registers(), libcs_break, reinterpret_cast<uintptr_t>(end), [&] { return next().brk(end); }));
}
}
