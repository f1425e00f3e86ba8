// Threads take turns by numbered steps, whose sleeps belong to none of the functions under test.
#pragma once

#include "truth.h"

static int step;
__attribute__((unused)) APART static void nap(int ms) { CHECK(usleep(ms * 1000) == 0); }
static inline void reach(int number) { __atomic_store_n(&step, number, __ATOMIC_SEQ_CST); }
static inline void await(int number) {
  while (__atomic_load_n(&step, __ATOMIC_SEQ_CST) < number) nap(1);
}

static inline pthread_t start(void* (*routine)(void*)) {
  pthread_t thread;
  CHECK(pthread_create(&thread, NULL, routine, NULL) == 0);  // NOLINT(modernize-use-nullptr): C reads this too
  return thread;
}
