// Atomic access to plain fields, since the recording's records are plain structs. The builtins that end in `_n` are
// avoided, because newer clangs refuse them for enums.
#pragma once

#include <atomic>
#include <type_traits>

namespace hperf::agent {

template <class T>
[[gnu::always_inline]] inline T load_relaxed(const T& field) {
  T value;
  __atomic_load(&field, &value, __ATOMIC_RELAXED);
  return value;
}

template <class T>
[[gnu::always_inline]] inline T load_acquire(const T& field) {
  T value;
  __atomic_load(&field, &value, __ATOMIC_ACQUIRE);
  return value;
}

template <class T>
[[gnu::always_inline]] inline void store_relaxed(T& field, std::type_identity_t<T> value) {
  __atomic_store(&field, &value, __ATOMIC_RELAXED);
}

template <class T>
[[gnu::always_inline]] inline void store_release(T& field, std::type_identity_t<T> value) {
  __atomic_store(&field, &value, __ATOMIC_RELEASE);
}

// Returns the new value.
template <class T>
inline T atomic_add(T& field, std::type_identity_t<T> amount) {
  return __atomic_add_fetch(&field, amount, __ATOMIC_ACQ_REL);
}

template <class T>
inline void atomic_or(T& field, std::type_identity_t<T> bits) {
  if ((load_relaxed(field) & bits) != bits) __atomic_fetch_or(&field, bits, __ATOMIC_ACQ_REL);
}

template <class T>
inline bool atomic_replace(T& field, std::type_identity_t<T> expected, std::type_identity_t<T> desired) {
  return __atomic_compare_exchange(&field, &expected, &desired, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

// Returns whether it raised the field.
template <class T>
inline bool atomic_raise(T& field, std::type_identity_t<T> value) {
  for (T seen = load_relaxed(field); seen < value; seen = load_relaxed(field)) {
    if (atomic_replace(field, seen, value)) return true;
  }
  return false;
}

// Orders accesses as a signal handler, or a reader after SIGKILL, sees them.
[[gnu::always_inline]] inline void compiler_barrier() { std::atomic_signal_fence(std::memory_order_seq_cst); }

}  // namespace hperf::agent
