// Of eight threads two are deadlocked, five queue behind them, and the first joins. It prints a line when they start.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { kWorkers = 7 };

static pthread_mutex_t fork_lock = PTHREAD_MUTEX_INITIALIZER, knife_lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_barrier_t seated;
static void* volatile plate;

static void take_knife(void) { pthread_mutex_lock(&knife_lock); }
static void take_fork(void) { pthread_mutex_lock(&fork_lock); }
static void queue_up(void) { pthread_mutex_lock(&fork_lock); }

static void* dine(void* number) {
  const long seat = (long)number;
  char name[16];
  snprintf(name, sizeof name, "diner-%ld", seat);
  pthread_setname_np(pthread_self(), name);
  if (seat < 2) pthread_mutex_lock(seat == 0 ? &fork_lock : &knife_lock);
  pthread_barrier_wait(&seated);
  if (seat == 0) take_knife();
  if (seat == 1) take_fork();
  queue_up();
  return NULL;
}

int main(void) {
  pthread_t diners[kWorkers];
  plate = malloc(5000);
  pthread_barrier_init(&seated, NULL, kWorkers + 1);
  for (long seat = 0; seat < kWorkers; seat++) pthread_create(&diners[seat], NULL, dine, (void*)seat);
  pthread_barrier_wait(&seated);
  puts("seated");
  fflush(stdout);
  pthread_join(diners[0], NULL);
}
