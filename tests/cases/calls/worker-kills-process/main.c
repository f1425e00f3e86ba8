#include <pthread.h>
#include <signal.h>
#include <unistd.h>

void* worker(void* unused) {
  kill(getpid(), SIGTERM);
  _exit(3);
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, worker, NULL);
  pause();
}
