// Grows in one direction. Usage: grows threads|paths|threads-with-paths|blocks COUNT
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static void task(void) { free(malloc(100)); }

static void* run_tasks(void* unused) {
  for (int i = 0; i < 200; ++i) task();
  return unused;
}

static void start_threads(long count) {
  enum { kAtOnce = 4 };
  pthread_t threads[kAtOnce];
  for (; count > 0; count -= kAtOnce) {
    for (int i = 0; i < kAtOnce; ++i) pthread_create(&threads[i], NULL, run_tasks, NULL);
    for (int i = 0; i < kAtOnce; ++i) pthread_join(threads[i], NULL);
  }
}

// Each makes `calls` calls, its own included, and each of them on a path of its own.
static void right(long calls);

static void left(long calls) {
  if (calls > 1) left(calls / 2);
  if (calls > 2) right((calls - 1) / 2);
}

static void right(long calls) {
  if (calls > 1) left(calls / 2);
  if (calls > 2) right((calls - 1) / 2);
}

static void* take_paths(void* calls) {
  left((long)calls);
  return NULL;
}

static void take_paths_in_turn(long calls) {
  for (int turn = 0; turn < 4; ++turn) {
    pthread_t thread;
    pthread_create(&thread, NULL, take_paths, (void*)calls);
    pthread_join(thread, NULL);
  }
}

static void* newest_block;

static void keep_blocks(long count) {
  for (long i = 0; i < count; ++i) {
    void** block = malloc(16 + i % 5 * 16);
    *block = newest_block;
    newest_block = block;
  }
}

int main(int count, char** arguments) {
  if (count != 3) return 2;
  if (strcmp(arguments[1], "threads") == 0) start_threads(atol(arguments[2]));
  if (strcmp(arguments[1], "paths") == 0) left(atol(arguments[2]));
  if (strcmp(arguments[1], "threads-with-paths") == 0) take_paths_in_turn(atol(arguments[2]));
  if (strcmp(arguments[1], "blocks") == 0) keep_blocks(atol(arguments[2]));
}
