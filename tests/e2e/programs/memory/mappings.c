// Maps memory in the way that its argument names.
#define _GNU_SOURCE
#include <hperf/probe.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ways.h"

enum { kMiB = 1 << 20, kUsable = PROT_READ | PROT_WRITE, kAnonymous = MAP_PRIVATE | MAP_ANONYMOUS };

#define MAP(size) ((char*)mmap(NULL, size, kUsable, kAnonymous, -1, 0))

APART char* make_pool(void) { return MAP(64 * kMiB); }
APART char* make_table(void) { return MAP(4 * kMiB); }
APART char* grow_table(char* table) { return mremap(table, 4 * kMiB, 24 * kMiB, MREMAP_MAYMOVE); }

static void partial(void) {
  munmap(make_pool() + 16 * kMiB, 8 * kMiB);
  munmap(grow_table(make_table()), 24 * kMiB);
  free(malloc(200 * kMiB));
}

static void replaced(void) {
  char* pool = make_pool();
  MUST(mmap(pool + kMiB, 2 * kMiB, kUsable, kAnonymous | MAP_FIXED, -1, 0) != MAP_FAILED);
  MUST(mmap(pool + 60 * kMiB, 4 * kMiB, PROT_NONE, kAnonymous | MAP_FIXED, -1, 0) != MAP_FAILED);
}

static void failed(void) {
  char* table = make_table();
  MUST(munmap(table + 1, kMiB) != 0 && mremap(table, kMiB, 2 * kMiB, 0) == MAP_FAILED);
  MUST(MAP((size_t)1 << 60) == MAP_FAILED && sbrk((intptr_t)1 << 60) == (void*)-1);
}

static void reserved(void) {
  char* space = mmap(NULL, 1024 * kMiB, PROT_NONE, kAnonymous, -1, 0);
  MUST(mprotect(space + kMiB, 2 * kMiB, kUsable) == 0 && mprotect(space, 5 * kMiB, kUsable) == 0);
  MUST(mprotect(space, kPage, PROT_NONE) == 0);
}

static void by_break(void) {
  char* start = sbrk(8 * kMiB);
  MUST(brk(start + 10 * kMiB) == 0 && sbrk(-7 * kMiB) != (void*)-1);
}

static void by_syscall(void) {
  long start = syscall(SYS_mmap, 0L, 4L * kMiB, (long)kUsable, (long)kAnonymous, -1L, 0L);
  start = syscall(SYS_mremap, start, 4L * kMiB, 6L * kMiB, (long)MREMAP_MAYMOVE);
  MUST(syscall(SYS_munmap, start, 1L * kMiB) == 0);
}

static void forked(void) {
  char* table = make_table();
  if (fork() == 0) {
    munmap(table, 4 * kMiB);
    make_pool();
  }
  wait(NULL);
}

static void switched_off(void) {
  char* table = make_table();
  hperf_disable();
  char* pool = make_pool();
  munmap(table, kMiB);
  hperf_enable();
  munmap(pool, 64 * kMiB);
}

static void* map_in_turns(void* unused) {
  for (int i = 0; i < 1000; i++) munmap(MAP(kPage), kPage);
  return unused;
}

static void threads(void) {
  pthread_t workers[4];
  for (int i = 0; i < 4; i++) pthread_create(&workers[i], NULL, map_in_turns, NULL);
  for (int i = 0; i < 4; i++) pthread_join(workers[i], NULL);
  make_table();
}

// Nothing is mapped or allocated between the touching and the unmapping.
static void touched(void) {
  char* pool = make_pool();
  char* block = memset(malloc(10 * kMiB), 1, 10 * kMiB);
  madvise(pool, 64 * kMiB, MADV_NOHUGEPAGE);
  memset(pool, 1, 30 * kMiB);
  munmap(pool, 64 * kMiB);
  free(block);
}

int main(int argc, char** argv) {
  static const struct Way ways[] = {WAY(partial),    WAY(replaced), WAY(failed),       WAY(reserved), WAY(by_break),
                                    WAY(by_syscall), WAY(forked),   WAY(switched_off), WAY(threads),  WAY(touched)};
  run_way(ways, argv[argc - 1]);
}
