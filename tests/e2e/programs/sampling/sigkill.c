// Works on two threads, lets a snapshot be taken, works on, and is killed with its worker still alive.
#include <semaphore.h>

#include "../truth.h"

static sem_t indexed;

APART void load(void) { SPIN(230); }
APART void build_index(void) { SPIN(230); }
APART void last_work(void) { SPIN(230); }

void* worker(void* unused) {
  TELL_CPU("build_index", build_index());
  sem_post(&indexed);
  pause();
  return unused;
}

int main(void) {
  pthread_t thread;
  CHECK(sem_init(&indexed, 0, 0) == 0 && pthread_create(&thread, NULL, worker, NULL) == 0);
  TELL_CPU("load", load());
  CHECK(sem_wait(&indexed) == 0 && write(1, "ready\n", 6) == 6);
  getchar();
  TELL_CPU("last_work", last_work());
  raise(SIGKILL);
}
