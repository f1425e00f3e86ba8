// For programs that use memory in the way that their argument names.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))
#define MUST(condition) ((condition) ? (void)0 : (perror(#condition), exit(99)))

enum { kPage = 4096, kCannotRunHere = 77 };

// A pointer that a finished call has left on the stack or in a register would keep its block from being lost.
APART static void wipe_stack(void) {
  volatile char dead[8192];
  for (unsigned i = 0; i < sizeof dead; i++) dead[i] = 0;
}

APART static void drop(size_t size) { MUST(calloc(1, size) != NULL); }

APART static void lose(size_t size) {
  drop(size);
  free(calloc(1, 1));
  wipe_stack();
}

APART static void keep_in(void* place) { *(void* volatile*)place = calloc(1, 70); }

struct Way {
  const char* name;
  void (*run)(void);
};

#define WAY(name) \
  { #name, name }

static inline void run_way(const struct Way* way, const char* name) {
  while (strcmp(way->name, name) != 0) way++;
  way->run();
}
