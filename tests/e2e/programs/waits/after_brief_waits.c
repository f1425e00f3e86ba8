// Calls that could wait and do not sleep, each time before one that does.
#include <poll.h>

#include "../truth.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static pthread_rwlock_t table = PTHREAD_RWLOCK_INITIALIZER;

APART void time_out_at_once(void) {
  const struct timespec past = {1, 0};
  for (int i = 0; i < 20; i++) CHECK(pthread_cond_timedwait(&never, &mutex, &past) == ETIMEDOUT);
}

APART void sleep_next(void) { CHECK(usleep(10000) == 0); }
APART void poll_next(void) { CHECK(poll(NULL, 0, 30) == 0); }

APART void take_free_locks(void) {
  const struct timespec past = {1, 0}, bad = {1, -1};
  pthread_mutex_t nested = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
  CHECK(pthread_rwlock_timedrdlock(&table, &bad) == EINVAL && pthread_mutex_lock(&nested) == 0);
  for (int i = 0; i < 500000; i++) {
    CHECK(pthread_rwlock_timedwrlock(&table, &past) == 0 && pthread_rwlock_unlock(&table) == 0);
    CHECK(pthread_mutex_lock(&nested) == 0 && pthread_mutex_unlock(&nested) == 0);
  }
}

int main(void) {
  CHECK(pthread_mutex_lock(&mutex) == 0);
  for (int i = 0; i < 10; i++) {
    time_out_at_once();
    TELL_WALL("sleep_next", sleep_next());
    time_out_at_once();
    TELL_WALL("poll_next", poll_next());
  }
  take_free_locks();
}
