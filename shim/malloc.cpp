// The C allocator's entry points, passed on to whichever allocator comes next. reallocarray needs no wrapper:
// libc's calls realloc.
#include "agent/base/next.h"
#include "agent/hooks/heap_hooks.h"
#include "shim/allocator_state.h"
#include "shim/cxx_runtime.h"
#include "shim/export.h"

namespace hperf {
namespace {

// An allocator may build one entry point on another, and only the outer call counts.
[[gnu::always_inline]] inline bool counts() { return watches_heap() && !tls.in_allocator; }

template <class Call>
[[gnu::always_inline]] inline auto inside_allocator(Call call) {
  tls.in_allocator = true;
  const auto result = call();
  tls.in_allocator = false;
  return result;
}

template <class Call>
[[gnu::always_inline]] inline void* allocate(size_t size, Call call) {
  if (!counts()) return call();
  // dlopen allocates before it binds, so this is in time even for a plugin that an earlier constructor loads.
  if (g_salt.value == 0 && (tls.gate & kBusy) == 0) [[unlikely]]
    find_cxx_runtime();
  void* block = inside_allocator(call);
  if (block == nullptr) return nullptr;
  if (size == allocator_state.rounded_size) [[unlikely]]
    size = allocator_state.asked_size;
  allocator_state.last_counted = block;
  note_allocation(block, size, caller_registers());
  return block;
}

[[gnu::always_inline]] inline void* reallocate(void* block, size_t size) {
  const auto call = [&] { return next().realloc(block, size); };
  if (block == nullptr) return allocate(size, call);
  if (!counts()) return call();
  const Block known = begin_reallocation(block);
  void* result = inside_allocator(call);
  end_reallocation(block, known, result, size, caller_registers());
  return result;
}

}  // namespace
}  // namespace hperf

using hperf::allocate;
using hperf::next;

extern "C" {

HPERF_EXPORT void* malloc(size_t size) noexcept {
  return allocate(size, [&] { return next().malloc(size); });
}

HPERF_EXPORT void* calloc(size_t count, size_t size) noexcept {
  return allocate(count * size, [&] { return next().calloc(count, size); });
}

HPERF_EXPORT void* realloc(void* block, size_t size) noexcept { return hperf::reallocate(block, size); }

HPERF_EXPORT int posix_memalign(void** block, size_t alignment, size_t size) noexcept {
  int error = 0;
  allocate(size, [&] {
    error = next().posix_memalign(block, alignment, size);
    return error == 0 ? *block : nullptr;
  });
  return error;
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

HPERF_EXPORT void free(void* block) noexcept {
  if (block != nullptr && hperf::counts() && block != hperf::allocator_state.being_deleted) hperf::note_free(block);
  next().free(block);
}
}
