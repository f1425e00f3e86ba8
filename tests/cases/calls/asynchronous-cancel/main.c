#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

static pthread_barrier_t started;

__attribute__((noinline)) void tiny(void) {}
void clean_up(void* unused) {}
void* worker(void* unused) {
  pthread_cleanup_push(clean_up, NULL);
  pthread_barrier_wait(&started);
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, NULL);
  for (;;) tiny();
  pthread_cleanup_pop(0);
  return unused;
}

int main(void) {
  pthread_barrier_init(&started, NULL, 2);
  for (int i = 0; i < 20; i++) {
    pthread_t thread;
    pthread_create(&thread, NULL, worker, NULL);
    pthread_barrier_wait(&started);
    usleep(300);
    pthread_cancel(thread);
    pthread_join(thread, NULL);
  }
  puts("done");
}
