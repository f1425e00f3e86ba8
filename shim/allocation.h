// The bodies of the C allocator's wrappers. Once inlined, they see the frame that called the wrapper.
#pragma once

#include "agent/base/next.h"
#include "agent/hooks/heap_hooks.h"
#include "shim/allocator_state.h"
#include "shim/cxx_runtime.h"

namespace hperf::agent {

// An allocator may build one entry point on another, and only the outer call counts.
[[gnu::always_inline]] inline bool counts_blocks() { return !ignores_blocks() && watches_heap() && !tls.in_allocator; }

template <class Call>
[[gnu::always_inline]] inline auto inside_allocator(Call call) {
  tls.in_allocator = true;
  const auto result = call();
  tls.in_allocator = false;
  return result;
}

template <class Call>
[[gnu::always_inline]] inline void* allocate(size_t size, Call call) {
  if (!counts_blocks()) return call();
  // dlopen allocates before it binds, so this is in time even for a plugin that an earlier constructor loads.
  if (g_epoch.value == 0 && !is_inside_agent()) [[unlikely]]
    find_cxx_runtime();
  void* block = inside_allocator(call);
  if (block == nullptr && (!give_way_to(size) || (block = inside_allocator(call)) == nullptr)) [[unlikely]]
    return nullptr;
  if (is_paused()) return block;
  if (size == allocator_state.rounded_size) [[unlikely]]
    size = allocator_state.asked_size;
  allocator_state.last_counted = disguised(block);
  note_allocation(block, size, caller_registers());
  return block;
}

template <class Call>
[[gnu::always_inline]] inline void* reallocate(void* block, size_t size, Call call) {
  if (block == nullptr) return allocate(size, call);
  if (!counts_blocks()) return call();
  const Block known = begin_reallocation(block);
  void* result = inside_allocator(call);
  if (result == nullptr && size != 0 && give_way_to(size)) [[unlikely]]
    result = inside_allocator(call);
  end_reallocation(block, known, result, size, caller_registers());
  return result;
}

[[gnu::always_inline]] inline int allocate_into(decltype(&posix_memalign) next_memalign, void** block, size_t alignment,
                                                size_t size) {
  int error = 0;
  allocate(size, [&] {
    error = next_memalign(block, alignment, size);
    return error == 0 ? *block : nullptr;
  });
  return error;
}

[[gnu::always_inline]] inline void before_free(void* block) {
  if (block != nullptr && counts_blocks() && block != allocator_state.being_deleted) note_free(block);
}

}  // namespace hperf::agent
