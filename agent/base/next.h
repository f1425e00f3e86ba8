// The definitions that the shim's symbols hide: those of whichever library comes next.
#pragma once

#include <dlfcn.h>
#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/fsuid.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <threads.h>
#include <ucontext.h>
#include <unistd.h>
#include <wordexp.h>

#include "agent/base/atomic.h"
#include "agent/base/blocking_functions.h"

extern "C" {
void _pthread_cleanup_push(_pthread_cleanup_buffer* buffer, void (*handler)(void*), void* argument) noexcept;
void _pthread_cleanup_pop(_pthread_cleanup_buffer* buffer, int execute) noexcept;
int __cxa_atexit(void (*handler)(void*), void* argument, void* module) noexcept;
int __cxa_at_quick_exit(void (*handler)(void*), void* module) noexcept;
[[noreturn]] void __longjmp_chk(jmp_buf target, int value) noexcept;
}

namespace hperf::agent {

// libc has them all, and a look-up that succeeds does not allocate.
// clang-format off
#define HPERF_NEXT_FUNCTIONS(X) \
  X(malloc) X(free) X(calloc) X(realloc) X(posix_memalign) X(aligned_alloc) X(memalign) X(valloc) X(pvalloc) X(exit) \
  X(_exit) X(quick_exit) X(on_exit) X(__cxa_atexit) X(execve) X(execvpe) X(execveat) X(fexecve) X(dlclose) \
  X(sigaction) X(sigaltstack) X(signal) X(sysv_signal) X(longjmp) X(_longjmp) X(siglongjmp) X(__longjmp_chk) \
  X(setjmp) X(_setjmp) X(__sigsetjmp) X(swapcontext) X(setcontext) X(prctl) X(kill) X(vfork) \
  X(__cxa_at_quick_exit) X(syscall) X(killpg) X(sigqueue) X(pthread_sigmask) X(pthread_create) X(thrd_create) \
  X(pthread_setname_np) X(posix_spawn) X(posix_spawnp) X(system) X(popen) X(wordexp) X(setuid) X(seteuid) \
  X(setfsuid) X(setreuid) X(setresuid) X(chroot) X(setns) X(unshare) X(mlockall) \
  X(mmap) X(munmap) X(mremap) X(mprotect) X(sbrk) X(brk) X(malloc_usable_size) X(dlopen) \
  X(pthread_mutex_lock) X(pthread_mutex_trylock) X(pthread_mutex_timedlock) X(pthread_mutex_clocklock) \
  X(pthread_mutex_unlock) X(mtx_lock) X(mtx_trylock) X(mtx_timedlock) X(mtx_unlock) X(pthread_rwlock_unlock) \
  X(pthread_rwlock_rdlock) X(pthread_rwlock_tryrdlock) X(pthread_rwlock_timedrdlock) X(pthread_rwlock_clockrdlock) \
  X(pthread_rwlock_wrlock) X(pthread_rwlock_trywrlock) X(pthread_rwlock_timedwrlock) X(pthread_rwlock_clockwrlock) \
  X(pthread_cond_clockwait) X(cnd_wait) X(cnd_timedwait) X(cnd_signal) X(cnd_broadcast) X(sem_wait) X(sem_timedwait) \
  X(sem_clockwait) X(sem_post) X(pthread_barrier_wait)
// clang-format on

// One version of them.
struct ConditionFunctions {
  decltype(&pthread_cond_wait) wait;
  decltype(&pthread_cond_timedwait) timedwait;
  decltype(&pthread_cond_signal) signal;
  decltype(&pthread_cond_broadcast) broadcast;
};

struct NextFunctions {
#define HPERF_DECLARE(name) decltype(&::name) name;  // NOLINT(bugprone-macro-parentheses): a declaration
  HPERF_NEXT_FUNCTIONS(HPERF_DECLARE)                // NOLINT(bugprone-unsafe-functions): the program chose vfork
#undef HPERF_DECLARE
#define HPERF_DECLARE(Result, name, parameters, arguments) \
  Result(*name) parameters;  // NOLINT(bugprone-macro-parentheses)
  HPERF_BLOCKING_FUNCTIONS(HPERF_DECLARE)
#undef HPERF_DECLARE
  ConditionFunctions conditions;
  ConditionFunctions old_conditions;
  sighandler_t (*sigset)(int, sighandler_t);  // its declaration is deprecated
  bool found;
};

inline NextFunctions g_next;

// The shim wraps dlsym too. Asked for by version, libc's is found, and that finds whichever comes next.
decltype(&dlsym) next_dlsym();

// All at once and early, because dlsym takes the loader's lock and clears dlerror.
void find_next_functions();

[[gnu::always_inline]] inline const NextFunctions& next() {
  if (!load_acquire(g_next.found)) [[unlikely]]
    find_next_functions();
  return g_next;
}

}  // namespace hperf::agent
