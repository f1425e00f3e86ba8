// Threads fight over the allocator's locks from their first call on. Then one waits for a lock of the program's.
#include "../turns.h"

pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

void* churn(void* unused) {
  for (int i = 0; i < 30000; i++) {
    void* volatile block = malloc(16 + i % 7 * 9000);
    free(block);
  }
  return unused;
}

APART void* grow_table(void* unused) {
  pthread_mutex_lock(&table_lock);
  reach(1), await(2), nap(250);
  pthread_mutex_unlock(&table_lock);
  return unused;
}

APART void look_up(void) { CHECK(pthread_mutex_lock(&table_lock) == 0); }

int main(void) {
  pthread_t threads[8];
  for (int i = 0; i < 8; i++) threads[i] = start(churn);
  for (int i = 0; i < 8; i++) pthread_join(threads[i], NULL);
  pthread_t holder = start(grow_table);
  await(1), reach(2);
  TELL_WALL("look_up", look_up());
  pthread_join(holder, NULL);
}
