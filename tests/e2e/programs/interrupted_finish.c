// Three threads do their work, one of them far more than the others, and then the process is killed.
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

void step(void) {}

void* work(void* steps) {
  for (long done = 0; done < (long)steps; done++) step();
  return NULL;
}

int main(void) {
  const long steps[] = {10, 5000, 10};
  for (int index = 0; index < 3; index++) {
    pthread_t thread;
    pthread_create(&thread, NULL, work, (void*)steps[index]);
    pthread_join(thread, NULL);
  }
  usleep(30000);
  step();
  raise(SIGKILL);
}
