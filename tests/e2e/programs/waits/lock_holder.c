// One lock keeps serve waiting, mostly for rebuild and a little for evict. Another keeps three threads waiting at once.
#include "../turns.h"

pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_mutex_t log_lock = PTHREAD_MUTEX_INITIALIZER;
static int arrived;

static inline void hold(int round, int ms) {
  reach(3 * round + 1);
  await(3 * round + 2);
  nap(ms);
}

APART void rebuild(int round) {
  CHECK(pthread_mutex_lock(&cache_lock) == 0);
  hold(round, 250);
  CHECK(pthread_mutex_unlock(&cache_lock) == 0);  // rebuild lets go
}

APART void evict(int round) {
  CHECK(pthread_mutex_lock(&cache_lock) == 0);
  hold(round, 150);
  CHECK(pthread_mutex_unlock(&cache_lock) == 0);
}

APART void serve(void) {
  CHECK(pthread_mutex_lock(&cache_lock) == 0);  // serve waits
  CHECK(pthread_mutex_unlock(&cache_lock) == 0);
}

void* server(void* unused) {
  for (int round = 0; round < 4; round++) {
    await(3 * round + 1);
    reach(3 * round + 2);
    TELL_WALL("serve", serve());
    for (int i = 0; i < 100; i++) serve();  // Nobody holds the lock now.
    reach(3 * round + 3);
  }
  return unused;
}

APART void* append(void* unused) {
  __atomic_fetch_add(&arrived, 1, __ATOMIC_SEQ_CST);
  TELL_WALL("append", CHECK(pthread_mutex_lock(&log_lock) == 0 && pthread_mutex_unlock(&log_lock) == 0));
  return unused;
}

int main(void) {
  pthread_t thread = start(server);
  for (int round = 0; round < 4; round++) {
    (round == 3 ? evict : rebuild)(round);
    await(3 * round + 3);
  }
  pthread_join(thread, NULL);

  pthread_mutex_lock(&log_lock);
  pthread_t writers[] = {start(append), start(append), start(append)};
  while (__atomic_load_n(&arrived, __ATOMIC_SEQ_CST) < 3) nap(1);
  nap(200);
  pthread_mutex_unlock(&log_lock);
  for (int i = 0; i < 3; i++) pthread_join(writers[i], NULL);
}
