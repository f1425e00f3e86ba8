// The C allocator's entry points, passed on to whichever allocator comes next. reallocarray needs no wrapper:
// libc's calls realloc.
#include "agent/heap/allocator.h"
#include "agent/samples/sample_signal.h"
#include "shim/allocation.h"
#include "shim/export.h"

using hperf::agent::allocate;
using hperf::agent::g_next;
using hperf::agent::ignores_blocks;
using hperf::agent::next;

namespace {

HPERF_REST_OF_WRAPPER void* watched_malloc(size_t size) noexcept {
  return allocate(size, [&] { return next().malloc(size); });
}

}  // namespace

extern "C" {

HPERF_EXPORT void* malloc(size_t size) noexcept {
  return ignores_blocks() ? g_next.malloc(size) : watched_malloc(size);
}

HPERF_EXPORT void* calloc(size_t count, size_t size) noexcept {
  if (hperf::agent::g_loader_code.contains(reinterpret_cast<uintptr_t>(__builtin_return_address(0)))) [[unlikely]]
    hperf::agent::keep_sample_signal();
  return allocate(count * size, [&] { return next().calloc(count, size); });
}

HPERF_EXPORT void* realloc(void* block, size_t size) noexcept {
  return hperf::agent::reallocate(block, size, [&] { return next().realloc(block, size); });
}

HPERF_EXPORT int posix_memalign(void** block, size_t alignment, size_t size) noexcept {
  return hperf::agent::allocate_into(next().posix_memalign, block, alignment, size);
}

HPERF_EXPORT void* aligned_alloc(size_t alignment, size_t size) noexcept {
  return allocate(size, [&] { return next().aligned_alloc(alignment, size); });
}

HPERF_EXPORT void* memalign(size_t alignment, size_t size) noexcept {
  return allocate(size, [&] { return next().memalign(alignment, size); });
}

HPERF_EXPORT void* valloc(size_t size) noexcept {
  return allocate(size, [&] { return next().valloc(size); });
}

HPERF_EXPORT void* pvalloc(size_t size) noexcept {
  return allocate(size, [&] { return next().pvalloc(size); });
}

HPERF_EXPORT size_t malloc_usable_size(void* block) noexcept {
  hperf::agent::note_use(hperf::agent::g_allocator_use.uses_slack);
  return next().malloc_usable_size(block);
}

HPERF_EXPORT void free(void* block) noexcept {
  if (ignores_blocks()) return g_next.free(block);
  hperf::agent::before_free(block);
  next().free(block);
}
}
