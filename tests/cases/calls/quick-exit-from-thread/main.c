#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void flush_log(void) { fflush(stdout); }
void give_up(void) { quick_exit(7); }
void* worker(void* unused) {
  puts("giving up");
  give_up();
  return unused;
}

int main(void) {
  pthread_t thread;
  at_quick_exit(flush_log);
  pthread_create(&thread, NULL, worker, NULL);
  pause();
}
