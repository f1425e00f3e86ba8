// Condition variables, semaphores and barriers.
#include "agent/base/next.h"
#include "agent/hooks/wait_hooks.h"
#include "shim/export.h"
#include "shim/outcomes.h"

namespace hperf::agent {
namespace {

constexpr format::WaitKind kCondition = format::WaitKind::kCondition;

template <class Call>
[[gnu::always_inline]] inline int wait_for_semaphore(sem_t* semaphore, Call call) {
  int value = 0;
  if (sem_getvalue(semaphore, &value) == 0 && value > 0) return call();
  return wait_in({kCondition, semaphore}, call, by_errno);
}

}  // namespace

// `functions` are those of one version of the symbols.
#define HPERF_WRAP_CONDITIONS(prefix, functions)                                                                   \
  HPERF_EXPORT int prefix##_wait(pthread_cond_t* condition, pthread_mutex_t* mutex) {                              \
    return wait_in(                                                                                                \
        {kCondition, condition, false, mutex}, [&] { return next().functions.wait(condition, mutex); },            \
        by_error_number);                                                                                          \
  }                                                                                                                \
  HPERF_EXPORT int prefix##_timedwait(pthread_cond_t* condition, pthread_mutex_t* mutex, const timespec* until) {  \
    return wait_in(                                                                                                \
        {kCondition, condition, true, mutex}, [&] { return next().functions.timedwait(condition, mutex, until); }, \
        by_error_number);                                                                                          \
  }                                                                                                                \
  HPERF_EXPORT int prefix##_signal(pthread_cond_t* condition) noexcept {                                           \
    return before_release(condition), next().functions.signal(condition);                                          \
  }                                                                                                                \
  HPERF_EXPORT int prefix##_broadcast(pthread_cond_t* condition) noexcept {                                        \
    return before_release(condition), next().functions.broadcast(condition);                                       \
  }

extern "C" {

#if defined(__x86_64__)
// Libraries from before 2003 have a smaller pthread_cond_t, and ask for another version.
HPERF_WRAP_CONDITIONS(hperf_cond, conditions)
HPERF_WRAP_CONDITIONS(hperf_old_cond, old_conditions)
#define HPERF_BOTH_VERSIONS(name)                                           \
  asm(".symver hperf_cond_" #name ", pthread_cond_" #name "@@GLIBC_2.3.2"); \
  asm(".symver hperf_old_cond_" #name ", pthread_cond_" #name "@GLIBC_2.2.5");
HPERF_BOTH_VERSIONS(wait)
HPERF_BOTH_VERSIONS(timedwait)
HPERF_BOTH_VERSIONS(signal)
HPERF_BOTH_VERSIONS(broadcast)
#else
HPERF_WRAP_CONDITIONS(pthread_cond, conditions)
#endif

HPERF_EXPORT int pthread_cond_clockwait(pthread_cond_t* condition, pthread_mutex_t* mutex, clockid_t clock,
                                        const timespec* until) {
  return wait_in(
      {kCondition, condition, true, mutex},
      [&] { return next().pthread_cond_clockwait(condition, mutex, clock, until); }, by_error_number);
}

HPERF_EXPORT int cnd_wait(cnd_t* condition, mtx_t* mutex) {
  return wait_in(
      {kCondition, condition, false, mutex}, [&] { return next().cnd_wait(condition, mutex); }, by_c11_result);
}
HPERF_EXPORT int cnd_timedwait(cnd_t* condition, mtx_t* mutex, const timespec* until) {
  return wait_in(
      {kCondition, condition, true, mutex}, [&] { return next().cnd_timedwait(condition, mutex, until); },
      by_c11_result);
}
HPERF_EXPORT int cnd_signal(cnd_t* condition) { return before_release(condition), next().cnd_signal(condition); }
HPERF_EXPORT int cnd_broadcast(cnd_t* condition) { return before_release(condition), next().cnd_broadcast(condition); }

HPERF_EXPORT int sem_wait(sem_t* semaphore) {
  return wait_for_semaphore(semaphore, [&] { return next().sem_wait(semaphore); });
}
HPERF_EXPORT int sem_timedwait(sem_t* semaphore, const timespec* until) {
  return wait_for_semaphore(semaphore, [&] { return next().sem_timedwait(semaphore, until); });
}
HPERF_EXPORT int sem_clockwait(sem_t* semaphore, clockid_t clock, const timespec* until) {
  return wait_for_semaphore(semaphore, [&] { return next().sem_clockwait(semaphore, clock, until); });
}
HPERF_EXPORT int sem_post(sem_t* semaphore) noexcept { return before_release(semaphore), next().sem_post(semaphore); }

// The last to arrive is the cause of the others' waits.
HPERF_EXPORT int pthread_barrier_wait(pthread_barrier_t* barrier) noexcept {
  before_release(barrier);
  return wait_in(
      {kCondition, barrier}, [&] { return next().pthread_barrier_wait(barrier); },
      [](int result) { return result == 0 ? WaitOutcome::kGranted : WaitOutcome::kRefused; });
}
}

}  // namespace hperf::agent
