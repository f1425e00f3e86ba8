#include <hperf/probe.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

void* tick_on(void* unused) {
  for (;;) hperf_tick_end(hperf_tick_start("busy"));
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, tick_on, NULL);
  for (int i = 0; i < 20; i++) {
    if (fork() == 0) _exit(hperf_tick_end(hperf_tick_start("child")) != hperf_is_active());
    int status = 0;
    wait(&status);
    printf("%d\n", status);
  }
}
