// Lets a program measure its own truth, which tests/e2e/truth.py reads.
#pragma once

#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#if __has_attribute(noipa)
#define APART __attribute__((noinline, noipa))
#else
#define APART __attribute__((noinline))
#endif

#define CHECK(ok) ((ok) ? (void)0 : (printf("line %d: not %s\n", __LINE__, #ok), exit(1)))

// Roughly this many milliseconds of arithmetic, on the line that uses it, with no call.
#define SPIN(ms) \
  for (unsigned long left = (ms)*800000, x = 1; left; left--, x = x * x + 1) __asm__ volatile("" : "+r"(x))

#define TELL(clock, name, ...)           \
  do {                                   \
    long since = clock_ns(clock);        \
    __VA_ARGS__;                         \
    tell(name, clock_ns(clock) - since); \
  } while (0)
#define TELL_CPU(...) TELL(CLOCK_THREAD_CPUTIME_ID, __VA_ARGS__)
#define TELL_WALL(...) TELL(CLOCK_MONOTONIC, __VA_ARGS__)

static inline long clock_ns(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

static inline void tell(const char* name, long value) {
  char line[80];
  int size = snprintf(line, sizeof line, "%s %ld\n", name, value);
  int file = open("truth.txt", O_WRONLY | O_APPEND | O_CREAT, 0644);
  CHECK(write(file, line, size) == size && close(file) == 0);
}
