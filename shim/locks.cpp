// Mutexes and read-write locks, of POSIX and of C11.
#include <cerrno>

#include "agent/base/next.h"
#include "agent/base/single_threaded.h"
#include "agent/hooks/wait_hooks.h"
#include "shim/export.h"
#include "shim/outcomes.h"

namespace hperf::agent {
namespace {

[[gnu::always_inline]] inline format::HeldLock taken_by_caller(const void* lock) {
  return {reinterpret_cast<uintptr_t>(lock), reinterpret_cast<uintptr_t>(__builtin_return_address(0)),
          reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa())};
}

[[gnu::always_inline]] inline void note_taken(const void* lock) {
  if (format::ThreadWaits* own = own_waits()) [[likely]]
    note_held(*own, taken_by_caller(lock));
}

// C11's result for success is 0 too, and it has no robust mutexes.
[[gnu::always_inline]] inline int held_if_granted(const void* lock, int result) {
  if (result == 0 || result == EOWNERDEAD) [[likely]]
    note_taken(lock);
  return result;
}

template <class Take, class Outcome>
[[gnu::always_inline]] inline int wait_for_lock(const void* lock, bool has_time_limit, Take take, Outcome outcome) {
  return held_if_granted(lock, wait_in({format::WaitKind::kLock, lock, has_time_limit}, take, outcome));
}

bool looks_free(const pthread_mutex_t* mutex) { return load_relaxed(mutex->__data.__lock) == 0; }

// glibc's word for a mutex's type and attributes.
class MutexKind {
 public:
  explicit MutexKind(const pthread_mutex_t* mutex) : bits_(load_relaxed(mutex->__data.__kind)) {}

  bool is_recursive() const { return (bits_ & kTypeBits) == PTHREAD_MUTEX_RECURSIVE; }
  // Normal or recursive, and nothing more.
  bool is_plain() const { return bits_ <= PTHREAD_MUTEX_RECURSIVE; }
  // Trying first changes what robust and priority-aware mutexes do.
  bool may_be_tried() const { return (bits_ & (kRobust | kInheritsPriority | kProtectsPriority)) == 0; }

 private:
  static constexpr unsigned kTypeBits = 3, kRobust = 16, kInheritsPriority = 32, kProtectsPriority = 64;

  unsigned bits_;
};

// To take one's own recursive mutex again is no wait.
[[gnu::always_inline]] inline bool can_take_at_once(const pthread_mutex_t* mutex) {
  if (looks_free(mutex)) [[likely]]
    return true;
  format::ThreadWaits* own = own_waits();
  return MutexKind(mutex).is_recursive() && own != nullptr &&
         find_held(*own, reinterpret_cast<uintptr_t>(mutex)) != nullptr;
}

template <class Take, class Outcome>
[[gnu::always_inline]] inline int lock_mutex(pthread_mutex_t* mutex, bool has_time_limit, Take take, Outcome outcome) {
  if (!g_epoch.records_waits) return take();
  if (!MutexKind(mutex).may_be_tried() || is_single_threaded()) {  // with one thread, trying first is slower
    if (can_take_at_once(mutex)) return held_if_granted(mutex, take());
  } else if (has_time_limit ? can_take_at_once(mutex) : next().pthread_mutex_trylock(mutex) == 0) [[likely]] {
    return held_if_granted(mutex, has_time_limit ? take() : 0);
  }
  return wait_for_lock(mutex, has_time_limit, take, outcome);
}

enum class TimeLimit : uint8_t { kNone, kValid, kInvalid };

TimeLimit time_limit(clockid_t clock, const timespec* until) {
  const bool is_valid = (clock == CLOCK_REALTIME || clock == CLOCK_MONOTONIC) && until != nullptr &&
                        static_cast<uint64_t>(until->tv_nsec) < 1'000'000'000;
  return is_valid ? TimeLimit::kValid : TimeLimit::kInvalid;
}

// libc refuses an invalid time limit even for a lock that is free.
template <class Try, class Take>
[[gnu::always_inline]] inline int lock_rwlock(pthread_rwlock_t* lock, TimeLimit limit, Try attempt, Take take) {
  if (!g_epoch.records_waits) return take();
  if (limit != TimeLimit::kInvalid && attempt(lock) == 0) [[likely]]
    return held_if_granted(lock, 0);
  return wait_for_lock(lock, limit != TimeLimit::kNone, take, by_error_number);
}

[[gnu::always_inline]] inline void before_unlock(const void* lock) {
  before_release(lock);
  if (format::ThreadWaits* own = own_waits()) [[likely]]
    forget_held(*own, reinterpret_cast<uintptr_t>(lock));
}

pthread_mutex_t* as_posix(mtx_t* mutex) { return reinterpret_cast<pthread_mutex_t*>(mutex); }

HPERF_REST_OF_WRAPPER int lock_any_mutex(pthread_mutex_t* mutex) noexcept {
  return lock_mutex(
      mutex, false, [&] { return next().pthread_mutex_lock(mutex); }, by_error_number);
}

// Libraries lock even while there is one thread. The result is then certain, so libc's function is reached by a jump.
[[gnu::always_inline]] inline int watched_lock(pthread_mutex_t* mutex) {
  if (!is_single_threaded() || !MutexKind(mutex).is_plain()) return lock_any_mutex(mutex);
  format::ThreadWaits* own = own_waits();
  if (own == nullptr || own->held_count >= format::kMaxHeldLocks || !can_take_at_once(mutex)) [[unlikely]]
    return lock_any_mutex(mutex);
  own->held[own->held_count++] = taken_by_caller(mutex);
  return g_next.pthread_mutex_lock(mutex);
}

// A wait that begins in a pause may outlast it, and is noted. Locks taken in a pause are not among the held ones.
HPERF_REST_OF_WRAPPER int lock_busy_mutex_in_pause(pthread_mutex_t* mutex) noexcept {
  const MutexKind kind(mutex);
  if (kind.is_recursive() && kind.may_be_tried() && g_next.pthread_mutex_trylock(mutex) == 0) return 0;
  return lock_any_mutex(mutex);
}

HPERF_REST_OF_WRAPPER int unlock_any_mutex(pthread_mutex_t* mutex) noexcept {
  before_unlock(mutex);
  return next().pthread_mutex_unlock(mutex);
}

}  // namespace

extern "C" {

HPERF_EXPORT int pthread_mutex_lock(pthread_mutex_t* mutex) noexcept {
  if (!is_paused()) return watched_lock(mutex);
  return looks_free(mutex) ? g_next.pthread_mutex_lock(mutex) : lock_busy_mutex_in_pause(mutex);
}
HPERF_EXPORT int pthread_mutex_timedlock(pthread_mutex_t* mutex, const timespec* until) noexcept {
  return lock_mutex(
      mutex, true, [&] { return next().pthread_mutex_timedlock(mutex, until); }, by_error_number);
}
HPERF_EXPORT int pthread_mutex_clocklock(pthread_mutex_t* mutex, clockid_t clock, const timespec* until) noexcept {
  return lock_mutex(
      mutex, true, [&] { return next().pthread_mutex_clocklock(mutex, clock, until); }, by_error_number);
}
HPERF_EXPORT int pthread_mutex_trylock(pthread_mutex_t* mutex) noexcept {
  return held_if_granted(mutex, next().pthread_mutex_trylock(mutex));
}
HPERF_EXPORT int pthread_mutex_unlock(pthread_mutex_t* mutex) noexcept {
  format::ThreadWaits* own = own_waits();
  if (own == nullptr || own->held_count == 0)
    return is_paused() ? g_next.pthread_mutex_unlock(mutex) : unlock_any_mutex(mutex);
  const auto address = reinterpret_cast<uintptr_t>(mutex);
  if (own->held[own->held_count - 1].address != address || may_have_waiters(address)) [[unlikely]]
    return unlock_any_mutex(mutex);
  --own->held_count;
  return g_next.pthread_mutex_unlock(mutex);
}

HPERF_EXPORT int mtx_lock(mtx_t* mutex) {
  return lock_mutex(
      as_posix(mutex), false, [&] { return next().mtx_lock(mutex); }, by_c11_result);
}
HPERF_EXPORT int mtx_timedlock(mtx_t* mutex, const timespec* until) {
  return lock_mutex(
      as_posix(mutex), true, [&] { return next().mtx_timedlock(mutex, until); }, by_c11_result);
}
HPERF_EXPORT int mtx_trylock(mtx_t* mutex) { return held_if_granted(mutex, next().mtx_trylock(mutex)); }
HPERF_EXPORT int mtx_unlock(mtx_t* mutex) {
  before_unlock(mutex);
  return next().mtx_unlock(mutex);
}

#define HPERF_WRAP_RWLOCK(how)                                                                         \
  HPERF_EXPORT int pthread_rwlock_##how(pthread_rwlock_t* lock) noexcept {                             \
    return lock_rwlock(lock, TimeLimit::kNone, next().pthread_rwlock_try##how,                         \
                       [&] { return next().pthread_rwlock_##how(lock); });                             \
  }                                                                                                    \
  HPERF_EXPORT int pthread_rwlock_try##how(pthread_rwlock_t* lock) noexcept {                          \
    return held_if_granted(lock, next().pthread_rwlock_try##how(lock));                                \
  }                                                                                                    \
  HPERF_EXPORT int pthread_rwlock_timed##how(pthread_rwlock_t* lock, const timespec* until) noexcept { \
    return lock_rwlock(lock, time_limit(CLOCK_REALTIME, until), next().pthread_rwlock_try##how,        \
                       [&] { return next().pthread_rwlock_timed##how(lock, until); });                 \
  }                                                                                                    \
  HPERF_EXPORT int pthread_rwlock_clock##how(pthread_rwlock_t* lock, clockid_t clock,                  \
                                             const timespec* until) noexcept {                         \
    return lock_rwlock(lock, time_limit(clock, until), next().pthread_rwlock_try##how,                 \
                       [&] { return next().pthread_rwlock_clock##how(lock, clock, until); });          \
  }

HPERF_WRAP_RWLOCK(rdlock)
HPERF_WRAP_RWLOCK(wrlock)

HPERF_EXPORT int pthread_rwlock_unlock(pthread_rwlock_t* lock) noexcept {
  before_unlock(lock);
  return next().pthread_rwlock_unlock(lock);
}
}

}  // namespace hperf::agent
