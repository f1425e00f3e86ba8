// The bodies of the wrappers of mmap and its kin. `call` makes the real call, and returns -1 on failure.
#pragma once

#include <sys/mman.h>

#include <cerrno>
#include <utility>

#include "agent/base/memory.h"
#include "agent/heap/allocator.h"
#include "agent/hooks/heap_hooks.h"
#include "agent/hooks/mapping_hooks.h"

namespace hperf::agent {

// An allocator also maps and unmaps from free, from its constructor and from threads of its own.
inline bool is_allocators_call(const Registers& caller) {
  return tls.in_allocator || replacement_allocator().contains(caller.ip);
}

inline AddressRange pages_at(uintptr_t start, size_t size) { return {start, round_up(size, page_size())}; }

// The next definition may come back through another wrapper, which must not count the memory again.
template <class Call>
long call_for_memory(size_t more_bytes, Call call) {
  const bool was_in_allocator = std::exchange(tls.in_allocator, true);
  long result = (long)call();  // the cast takes integers and pointers alike
  // An allocator is asked again by its own wrapper.
  if (result == -1 && errno == ENOMEM && more_bytes != 0 && !was_in_allocator && give_way_to(more_bytes))
    result = (long)call();
  tls.in_allocator = was_in_allocator;
  return result;
}

template <class Call>
long map_memory(const Registers& caller, size_t size, int protection, Call call) {
  const MappingChange change(caller, is_allocators_call(caller));
  const long start = call_for_memory(size, call);
  if (start != -1) change.mapped(pages_at(start, size), protection != PROT_NONE);
  return start;
}

template <class Call>
long unmap_memory(const Registers& caller, uintptr_t start, size_t size, Call call) {
  const MappingChange change(caller, is_allocators_call(caller), pages_at(start, size));
  const long result = call_for_memory(0, call);
  if (result == 0) change.unmapped(pages_at(start, size));
  return result;
}

template <class Call>
long remap_memory(const Registers& caller, uintptr_t start, size_t size, size_t new_size, int flags, Call call) {
  const AddressRange old = pages_at(start, (flags & MREMAP_DONTUNMAP) != 0 ? 0 : size);
  const MappingChange change(caller, is_allocators_call(caller), old);
  const long new_start = call_for_memory(new_size - std::min(new_size, size), call);
  if (new_start != -1) change.remapped(old, pages_at(new_start, new_size));
  return new_start;
}

template <class Call>
long protect_memory(const Registers& caller, uintptr_t start, size_t size, int protection, Call call) {
  const long result = call();
  if (result == 0 && protection != PROT_NONE)
    MappingChange(caller, is_allocators_call(caller)).made_accessible(pages_at(start, size));
  return result;
}

// For brk and sbrk. `present()` gives the break.
template <class Present, class Call>
long move_break(const Registers& caller, Present present, uintptr_t wanted, Call call) {
  const uintptr_t before = present();
  const MappingChange change(caller, is_allocators_call(caller), range_between(wanted, before));
  const long result = call_for_memory(range_between(before, wanted).size, call);
  if (present() == wanted) {
    change.mapped(range_between(before, wanted));
    change.unmapped(range_between(wanted, before));
  }
  return result;
}

// The wrappers proper. `kNext` is a struct with the definitions to call.
template <const auto& kNext>
struct MappingWrappers {
  [[gnu::always_inline]] static void* mmap(void* start, size_t size, int protection, int flags, int file,
                                           off_t offset) noexcept {
    return reinterpret_cast<void*>(map_memory(caller_registers(), size, protection, [&] {
      return kNext.mmap(start, size, protection, flags, file, offset);
    }));
  }
  [[gnu::always_inline]] static int munmap(void* start, size_t size) noexcept {
    return static_cast<int>(unmap_memory(caller_registers(), reinterpret_cast<uintptr_t>(start), size,
                                         [&] { return kNext.munmap(start, size); }));
  }
  // It is variadic in libc, which passes the fifth argument in the same way.
  [[gnu::always_inline]] static void* mremap(void* start, size_t size, size_t new_size, int flags,
                                             void* new_start) noexcept {
    return reinterpret_cast<void*>(remap_memory(caller_registers(), reinterpret_cast<uintptr_t>(start), size, new_size,
                                                flags,
                                                [&] { return kNext.mremap(start, size, new_size, flags, new_start); }));
  }
  [[gnu::always_inline]] static int mprotect(void* start, size_t size, int protection) noexcept {
    return static_cast<int>(protect_memory(caller_registers(), reinterpret_cast<uintptr_t>(start), size, protection,
                                           [&] { return kNext.mprotect(start, size, protection); }));
  }
};

inline bool is_mapping_call(long number) {
  return number == SYS_mmap || number == SYS_munmap || number == SYS_mremap || number == SYS_mprotect ||
         number == SYS_brk;
}
// For the wrapper of `syscall`, which calls on with a jump.
long make_mapping_call(long number, long a, long b, long c, long d, long e, long f);

}  // namespace hperf::agent
