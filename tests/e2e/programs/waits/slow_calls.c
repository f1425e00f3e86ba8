// A few calls of each of three functions are slow: by a lock, by more work, and for want of a CPU.
#include <sched.h>

#include "../turns.h"

pthread_mutex_t cache_lock = PTHREAD_MUTEX_INITIALIZER;
static volatile int crowded;

APART void* rebuild(void* unused) {
  for (int round = 0; round < 2; round++) {
    await(3 * round + 1);
    pthread_mutex_lock(&cache_lock);
    reach(3 * round + 2), await(3 * round + 3), nap(250);
    pthread_mutex_unlock(&cache_lock);
  }
  return unused;
}

APART void serve(void) {
  pthread_mutex_lock(&cache_lock);
  SPIN(0.2);
  pthread_mutex_unlock(&cache_lock);
}

APART void parse(int ms) { SPIN(ms); }
APART void render(void) { SPIN(15); }

void* hog(void* unused) {
  while (crowded) continue;
  return unused;
}

int main(int argc, char** argv) {
  pthread_t holder = start(rebuild), hogs[10];
  for (int round = 0; round < 2; round++) {
    for (int i = 0; i < 20; i++) serve(), parse(1);
    reach(3 * round + 1), await(3 * round + 2), reach(3 * round + 3);
    serve();
  }
  pthread_join(holder, NULL);
  parse(atoi(argv[1]));
  if (argc == 2) return 0;

  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
  for (int i = 0; i < 8; i++) render();
  crowded = 1;
  for (int i = 0; i < 10; i++) hogs[i] = start(hog);
  for (int i = 0; i < 2; i++) render();
  crowded = 0;
  for (int i = 0; i < 10; i++) pthread_join(hogs[i], NULL);
}
