// A server with a pool of workers that each wake 20 times a second, and a new thread for each connection.
// Usage: connections WORKERS CONNECTIONS SECONDS. It prints a line when it is ready, waits for one, spreads the
// connections over that time, prints another line, and ends with its input.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

enum { SESSIONS = 500, FIELDS = 10 };

static pthread_mutex_t sessions_lock = PTHREAD_MUTEX_INITIALIZER;
static void* sessions[SESSIONS];

__attribute__((noinline)) uint64_t parse_field(uint64_t state) {
  for (int step = 0; step < 500; step++) state = (state ^ state >> 7) * 6364136223846793005U + 1;
  return state;
}

// The block outlives its thread, and another one frees it.
__attribute__((noinline)) void store_session(uint64_t state) {
  pthread_mutex_lock(&sessions_lock);
  void** slot = &sessions[(state >> 20) % SESSIONS];
  free(*slot);
  *slot = malloc(100 + state % 400);
  pthread_mutex_unlock(&sessions_lock);
}

__attribute__((noinline)) uint64_t handle_request(uint64_t state) {
  for (int field = 0; field < FIELDS; field++) state = parse_field(state);
  store_session(state);
  return state;
}

void* handle_connection(void* number) {
  pthread_setname_np(pthread_self(), "connection");
  handle_request((uintptr_t)number);
  return NULL;
}

void* run_worker(void* number) {
  pthread_setname_np(pthread_self(), "worker");
  for (uint64_t state = (uintptr_t)number;; usleep(50000)) state = handle_request(state);
}

int main(int count, char** arguments) {
  if (count != 4) return 2;
  const long workers = atol(arguments[1]), connections = atol(arguments[2]), seconds = atol(arguments[3]);
  pthread_t thread;
  for (long number = 0; number < workers; number++) pthread_create(&thread, NULL, run_worker, (void*)number);
  dprintf(STDOUT_FILENO, "ready\n");
  getchar();

  struct timespec start;
  clock_gettime(CLOCK_MONOTONIC, &start);
  for (long number = 0; number < connections; number++) {
    const long due_ns = start.tv_nsec + seconds * 1000000000 / connections * number;
    const struct timespec due = {start.tv_sec + due_ns / 1000000000, due_ns % 1000000000};
    clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &due, NULL);
    if (pthread_create(&thread, NULL, handle_connection, (void*)number) != 0) return 1;
    pthread_detach(thread);
  }
  dprintf(STDOUT_FILENO, "done\n");
  while (getchar() != EOF) continue;
}
