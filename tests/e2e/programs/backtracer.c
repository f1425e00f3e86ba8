// Preloaded after the agent: writes glibc's backtrace of each allocation to the file BACKTRACES, as a line of
// MODULE+ADDRESS words. For programs with one thread.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

void* __libc_malloc(size_t size);
void* __libc_calloc(size_t count, size_t size);
void* __libc_realloc(void* block, size_t size);

enum { kMaxFrames = 1024 };
static FILE* output;
static bool busy;

static void* traced(void* block) {
  if (output == NULL || busy || block == NULL) return block;
  busy = true;
  void* frames[kMaxFrames];
  for (int count = backtrace(frames, kMaxFrames); count-- > 0;) {
    struct dl_find_object module;
    if (_dl_find_object(frames[count], &module) != 0) abort();
    fprintf(output, "%s+%lu ", module.dlfo_link_map->l_name, (uintptr_t)frames[count] - module.dlfo_link_map->l_addr);
  }
  fputc('\n', output);
  busy = false;
  return block;
}

void* malloc(size_t size) { return traced(__libc_malloc(size)); }
void* calloc(size_t count, size_t size) { return traced(__libc_calloc(count, size)); }
void* realloc(void* block, size_t size) { return traced(__libc_realloc(block, size)); }

__attribute__((constructor)) static void start(void) {
  void* frame = NULL;
  backtrace(&frame, 1);  // the first call loads libgcc
  output = fopen(getenv("BACKTRACES"), "we");
}
