// Says "ready PID" and then obeys one letter of stdin at a time, answering each with a line.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static volatile long sink;

static void step(void) { ++sink; }

static void churn(int depth) {
  free(malloc(depth + 1));
  if (depth > 0) churn(depth - 1);
}

static void* keep_busy(void* unused) {
  for (;;) churn((int)(++sink % 7));
  return unused;
}

static int wait_for_order(void) {
  char order = 0;
  return read(STDIN_FILENO, &order, 1) == 1 ? order : EOF;
}

static void* serve(void* unused) {
  for (int order = wait_for_order(); order != EOF; order = wait_for_order()) {
    pthread_t thread;
    if (order == 's') step();
    if (order == 'n') pthread_setname_np(pthread_self(), "odd\"\\\xff\n");
    if (order == 'b') pthread_create(&thread, NULL, keep_busy, NULL);
    if (order == 'm' && pthread_create(&thread, NULL, serve, NULL) == 0) pthread_exit(NULL);
    dprintf(STDOUT_FILENO, "done\n");
  }
  exit(0);
  return unused;
}

int main(void) {
  dprintf(STDOUT_FILENO, "ready %d\n", getpid());
  serve(NULL);
}
