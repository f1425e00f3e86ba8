// Every form of new and delete. Those of the C++ runtime call malloc and free, where the block is counted; those of
// jemalloc and tcmalloc may not, and are counted here. Exceptions and new-handlers pass through untouched.
#include <algorithm>
#include <new>

#include "agent/base/memory.h"
#include "agent/hooks/heap_hooks.h"
#include "shim/allocator_state.h"
#include "shim/cxx_runtime.h"
#include "shim/export.h"

namespace hperf::agent {
namespace {

size_t unit_of(std::align_val_t alignment) { return std::max<size_t>(static_cast<size_t>(alignment), 1); }

template <class... Rest>
HPERF_REST_OF_WRAPPER void* create_watched(size_t size, Cxx form, std::align_val_t alignment, Rest... rest) {
  const CxxSymbol& symbol = cxx_symbol(form);
  const auto next_new = reinterpret_cast<void* (*)(size_t, Rest...)>(symbol.next);
  if (ignores_blocks() || !watches_heap()) return next_new(size, rest...);

  const size_t rounded = round_up(std::max<size_t>(size, 1), unit_of(alignment));
  allocator_state = {.asked_size = size, .rounded_size = rounded};
  void* block = next_new(size, rest...);
  const bool counted = allocator_state.last_counted == disguised(block);
  allocator_state = {.last_counted = disguised(block)};
  if (block != nullptr && symbol.is_allocators_own && !counted) note_allocation(block, size, caller_registers());
  return block;
}

template <class... Rest>
[[gnu::always_inline]] inline void* create(Cxx form, size_t size, std::align_val_t alignment, Rest... rest) {
  if (void* next = next_over_malloc(form); next != nullptr && size != 0 && size % unit_of(alignment) == 0) [[likely]]
    return reinterpret_cast<void* (*)(size_t, Rest...)>(next)(size, rest...);
  return create_watched(size, form, alignment, rest...);
}

template <class... Rest>
HPERF_REST_OF_WRAPPER void destroy_watched(void* block, Rest... rest, Cxx form) {
  const CxxSymbol& symbol = cxx_symbol(form);
  const auto next_delete = reinterpret_cast<void (*)(void*, Rest...)>(symbol.next);
  if (!symbol.is_allocators_own || block == nullptr || ignores_blocks() || !watches_heap() ||
      block == allocator_state.being_deleted) {
    return next_delete(block, rest...);
  }
  note_free(block);
  allocator_state.being_deleted = block;
  next_delete(block, rest...);
  allocator_state.being_deleted = nullptr;
}

template <class... Rest>
[[gnu::always_inline]] inline void destroy(Cxx form, void* block, Rest... rest) {
  if (void* next = next_over_malloc(form)) [[likely]]
    return reinterpret_cast<void (*)(void*, Rest...)>(next)(block, rest...);
  destroy_watched<Rest...>(block, rest..., form);
}

constexpr std::align_val_t kUnaligned{1};

}  // namespace
}  // namespace hperf::agent

using hperf::agent::create;
using hperf::agent::Cxx;
using hperf::agent::destroy;
using hperf::agent::kUnaligned;
using std::align_val_t;
using std::nothrow_t;

HPERF_EXPORT void* operator new(size_t size) { return create(Cxx::kNew, size, kUnaligned); }
HPERF_EXPORT void* operator new[](size_t size) { return create(Cxx::kNewArray, size, kUnaligned); }
HPERF_EXPORT void* operator new(size_t size, const nothrow_t& tag) noexcept {
  return create(Cxx::kNewNothrow, size, kUnaligned, &tag);
}
HPERF_EXPORT void* operator new[](size_t size, const nothrow_t& tag) noexcept {
  return create(Cxx::kNewArrayNothrow, size, kUnaligned, &tag);
}
HPERF_EXPORT void* operator new(size_t size, align_val_t alignment) {
  return create(Cxx::kNewAligned, size, alignment, alignment);
}
HPERF_EXPORT void* operator new[](size_t size, align_val_t alignment) {
  return create(Cxx::kNewArrayAligned, size, alignment, alignment);
}
HPERF_EXPORT void* operator new(size_t size, align_val_t alignment, const nothrow_t& tag) noexcept {
  return create(Cxx::kNewAlignedNothrow, size, alignment, alignment, &tag);
}
HPERF_EXPORT void* operator new[](size_t size, align_val_t alignment, const nothrow_t& tag) noexcept {
  return create(Cxx::kNewArrayAlignedNothrow, size, alignment, alignment, &tag);
}

HPERF_EXPORT void operator delete(void* block) noexcept { destroy(Cxx::kDelete, block); }
HPERF_EXPORT void operator delete[](void* block) noexcept { destroy(Cxx::kDeleteArray, block); }
HPERF_EXPORT void operator delete(void* block, size_t size) noexcept { destroy(Cxx::kDeleteSized, block, size); }
HPERF_EXPORT void operator delete[](void* block, size_t size) noexcept { destroy(Cxx::kDeleteArraySized, block, size); }
HPERF_EXPORT void operator delete(void* block, const nothrow_t& tag) noexcept {
  destroy(Cxx::kDeleteNothrow, block, &tag);
}
HPERF_EXPORT void operator delete[](void* block, const nothrow_t& tag) noexcept {
  destroy(Cxx::kDeleteArrayNothrow, block, &tag);
}
HPERF_EXPORT void operator delete(void* block, align_val_t alignment) noexcept {
  destroy(Cxx::kDeleteAligned, block, alignment);
}
HPERF_EXPORT void operator delete[](void* block, align_val_t alignment) noexcept {
  destroy(Cxx::kDeleteArrayAligned, block, alignment);
}
HPERF_EXPORT void operator delete(void* block, size_t size, align_val_t alignment) noexcept {
  destroy(Cxx::kDeleteSizedAligned, block, size, alignment);
}
HPERF_EXPORT void operator delete[](void* block, size_t size, align_val_t alignment) noexcept {
  destroy(Cxx::kDeleteArraySizedAligned, block, size, alignment);
}
HPERF_EXPORT void operator delete(void* block, align_val_t alignment, const nothrow_t& tag) noexcept {
  destroy(Cxx::kDeleteAlignedNothrow, block, alignment, &tag);
}
HPERF_EXPORT void operator delete[](void* block, align_val_t alignment, const nothrow_t& tag) noexcept {
  destroy(Cxx::kDeleteArrayAlignedNothrow, block, alignment, &tag);
}
