// The agent's private memory, which never comes from the program's allocator.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hperf {

size_t page_size();

constexpr size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

// Zeroed and page-aligned, or null.
void* allocate_private(size_t size);
void release_private(void* memory, size_t size);

template <class T>
T* allocate_array(size_t count) {
  return static_cast<T*>(allocate_private(count * sizeof(T)));
}

template <class T>
void release_array(T* array, size_t count) {
  release_private(array, count * sizeof(T));
}

// Under the program's own seccomp filter any system call may be fatal. A sealed agent makes none, and lives on what
// it set aside before.
void seal();
inline bool g_sealed;
inline bool is_sealed() { return __atomic_load_n(&g_sealed, __ATOMIC_RELAXED); }

}  // namespace hperf
