// Four threads queue behind one slow holder, whose unlock is a tail call. Each of them then holds the lock for no time.
#include "../turns.h"

pthread_mutex_t index_lock = PTHREAD_MUTEX_INITIALIZER;
static int arrived;

APART void compact(void) {
  pthread_mutex_lock(&index_lock);
  reach(1);
  while (__atomic_load_n(&arrived, __ATOMIC_SEQ_CST) < 4) nap(1);
  nap(400);
  pthread_mutex_unlock(&index_lock);
}

APART void* look_up(void* unused) {
  await(1);
  __atomic_fetch_add(&arrived, 1, __ATOMIC_SEQ_CST);
  TELL_WALL("look_up", CHECK(pthread_mutex_lock(&index_lock) == 0 && pthread_mutex_unlock(&index_lock) == 0));
  return unused;
}

int main(void) {
  pthread_t readers[] = {start(look_up), start(look_up), start(look_up), start(look_up)};
  compact();
  for (int i = 0; i < 4; i++) pthread_join(readers[i], NULL);
}
