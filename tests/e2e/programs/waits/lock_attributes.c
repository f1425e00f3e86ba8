// Relies on what each attribute of a lock or a condition promises.
#include <sys/mman.h>
#include <sys/wait.h>

#include "../turns.h"

static pthread_mutex_t plain = PTHREAD_MUTEX_INITIALIZER, robust;

static struct timespec after(clockid_t clock, long ms) {
  long ns = clock_ns(clock) + ms * 1000000;
  return (struct timespec){ns / 1000000000, ns % 1000000000};
}

static void make(pthread_mutex_t* mutex, int (*set)(pthread_mutexattr_t*, int), int value) {
  pthread_mutexattr_t attribute;
  CHECK(!pthread_mutexattr_init(&attribute) && !set(&attribute, value) && !pthread_mutex_init(mutex, &attribute));
}

APART void time_out(void) {
  pthread_condattr_t attribute;
  pthread_cond_t never;
  pthread_condattr_init(&attribute);
  CHECK(!pthread_condattr_setclock(&attribute, CLOCK_MONOTONIC) && !pthread_cond_init(&never, &attribute));
  long since = clock_ns(CLOCK_MONOTONIC);
  struct timespec deadline = after(CLOCK_MONOTONIC, 200);
  pthread_mutex_lock(&plain);
  CHECK(pthread_cond_timedwait(&never, &plain, &deadline) == ETIMEDOUT);
  CHECK(clock_ns(CLOCK_MONOTONIC) - since >= 200000000);
  CHECK(pthread_mutex_trylock(&plain) == EBUSY && pthread_mutex_unlock(&plain) == 0);
}

APART void check_errors(void) {
  pthread_mutex_t checked, nested;
  struct timespec deadline = after(CLOCK_REALTIME, 5000);
  make(&checked, pthread_mutexattr_settype, PTHREAD_MUTEX_ERRORCHECK);
  CHECK(pthread_mutex_unlock(&checked) == EPERM && pthread_mutex_lock(&checked) == 0);
  CHECK(pthread_mutex_lock(&checked) == EDEADLK && pthread_mutex_timedlock(&checked, &deadline) == EDEADLK);
  CHECK(pthread_mutex_unlock(&checked) == 0);
  make(&nested, pthread_mutexattr_settype, PTHREAD_MUTEX_RECURSIVE);
  for (int i = 0; i < 3; i++) CHECK(pthread_mutex_lock(&nested) == 0);
  for (int i = 0; i < 3; i++) CHECK(pthread_mutex_unlock(&nested) == 0);
  CHECK(pthread_mutex_unlock(&nested) == EPERM);
}

void* die_holding(void* unused) {
  CHECK(pthread_mutex_lock(&robust) == 0);
  if (step == 0) reach(1), await(2), nap(200);
  return unused;
}

APART void inherit(void) {
  errno = EDOM;
  CHECK(pthread_mutex_lock(&robust) == EOWNERDEAD && errno == EDOM);
}

void outlive_owners(void) {
  make(&robust, pthread_mutexattr_setrobust, PTHREAD_MUTEX_ROBUST);
  pthread_t owner = start(die_holding);
  await(1), reach(2);
  TELL_WALL("inherit", inherit());
  CHECK(!pthread_mutex_consistent(&robust) && !pthread_mutex_unlock(&robust) && !pthread_join(owner, NULL));
  pthread_join(start(die_holding), NULL);
  CHECK(pthread_mutex_lock(&robust) == EOWNERDEAD && pthread_mutex_unlock(&robust) == 0);
  for (int i = 0; i < 2; i++) CHECK(pthread_mutex_lock(&robust) == ENOTRECOVERABLE);
}

APART void lock_shared(pthread_mutex_t* mutex) { CHECK(pthread_mutex_lock(mutex) == 0); }

void share_with_child(void) {
  struct {
    pthread_mutex_t mutex;
    volatile int step;
  }* shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  make(&shared->mutex, pthread_mutexattr_setpshared, PTHREAD_PROCESS_SHARED);
  if (fork() == 0) {
    pthread_mutex_lock(&shared->mutex);
    for (shared->step = 1; shared->step < 2;) nap(1);
    nap(200);
    shared->step = 3;
    _exit(pthread_mutex_unlock(&shared->mutex));
  }
  while (shared->step < 1) nap(1);
  shared->step = 2;
  TELL_WALL("lock_shared", lock_shared(&shared->mutex));
  int status;
  CHECK(shared->step == 3 && wait(&status) > 0 && status == 0);
}

#ifdef __x86_64__
// What a library built for the first ABI calls. Its condition is one word long.
int old_timedwait(void*, pthread_mutex_t*, const struct timespec*), old_signal(void*), old_destroy(void*);
__asm__(
    ".symver old_timedwait, pthread_cond_timedwait@GLIBC_2.2.5\n"
    ".symver old_signal, pthread_cond_signal@GLIBC_2.2.5\n"
    ".symver old_destroy, pthread_cond_destroy@GLIBC_2.2.5");

void use_old_abi(void) {
  long words[6] = {0};
  struct timespec deadline = after(CLOCK_REALTIME, 10);
  pthread_mutex_lock(&plain);
  CHECK(old_timedwait(words, &plain, &deadline) == ETIMEDOUT && old_signal(words) == 0);
  for (int i = 1; i < 6; i++) CHECK(words[i] == 0);
  CHECK(pthread_mutex_unlock(&plain) == 0 && old_destroy(words) == 0);
}
#else
void use_old_abi(void) {}
#endif

int main(void) {
  TELL_WALL("time_out", time_out());
  check_errors();
  outlive_owners();
  share_with_child();
  use_old_abi();
}
