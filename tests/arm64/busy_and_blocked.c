// A leaf that keeps its return address in the link register is busy under a lock, for which the main thread waits.
#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

pthread_mutex_t turn = PTHREAD_MUTEX_INITIALIZER;
static atomic_int is_held;

__attribute__((noipa)) void leaf(long rounds) {
  __asm__ volatile("1: subs %0, %0, 1; b.ne 1b" : "+r"(rounds) : : "cc");  // two instructions a round
}

__attribute__((noipa)) void* hold(void* result) {
  pthread_mutex_lock(&turn);
  is_held = 1;
  usleep(1000);  // the guest's threads do not pre-empt each other
  leaf(100000000);
  pthread_mutex_unlock(&turn);
  return result;
}

__attribute__((noipa)) int queue_up(void) { return pthread_mutex_lock(&turn) != 0; }

int main(void) {
  pthread_t holder;
  pthread_create(&holder, NULL, hold, NULL);
  while (!is_held) usleep(100);
  return queue_up() + pthread_join(holder, NULL);
}
