// As is usual, the workers block every signal and leave them to one thread. Then a worker crashes.
#include <pthread.h>
#include <signal.h>

int* volatile nowhere;

void* work(void* unused) {
  *nowhere = 1;
  return NULL;
}

int main(void) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  pthread_t worker;
  pthread_create(&worker, NULL, work, NULL);
  pthread_join(worker, NULL);
}
