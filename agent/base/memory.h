// The agent's private memory, which never comes from the program's allocator.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hperf::agent {

size_t page_size();

constexpr size_t round_up(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

// Whole pages that are not locked in memory, or null.
void* map_unlocked(size_t size, int flags, long file, size_t offset);
void* map_anonymous(size_t size);
// The program is about to call mlockall with MCL_FUTURE.
void note_locking_of_new_mappings();

// Zeroed and page-aligned. Null when the agent's share of the address space is used up.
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

// Under the program's own seccomp filter any system call may be fatal. From then on the agent makes none, and lives on
// what it set aside before.
void forbid_system_calls();
inline bool g_system_calls_forbidden;
inline bool system_calls_forbidden() { return __atomic_load_n(&g_system_calls_forbidden, __ATOMIC_RELAXED); }

}  // namespace hperf::agent
