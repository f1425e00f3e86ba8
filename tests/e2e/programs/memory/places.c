// Keeps blocks in awkward places, or leaves stale pointers to lost ones. Each way loses 1000 bytes in all.
#define _GNU_SOURCE
#include <fcntl.h>
#include <hperf/probe.h>
#include <linux/userfaultfd.h>
#include <malloc.h>
#include <stdint.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ways.h"

void* volatile root;

static char* map(size_t size, int flags, int file) {
  char* start = mmap(NULL, size, PROT_READ | PROT_WRITE, flags, file, 0);
  MUST(start != MAP_FAILED);
  return start;
}

static char* map_private(size_t size) { return map(size, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1); }

static void mappings(void) {
  keep_in(map_private(kPage));
  keep_in(map(kPage, MAP_SHARED | MAP_ANONYMOUS, -1));
  keep_in(map(kPage, MAP_PRIVATE, open("/proc/self/exe", O_RDONLY)));
  keep_in(sbrk(64));
  lose(1000);
}

static void protected_pages(void) {
  char* pages = map_private(2 * kPage);
  char* block = root = memset(aligned_alloc(kPage, 3 * kPage), 0, 3 * kPage);
  keep_in(pages);
  keep_in(pages + kPage);
  keep_in(block + kPage);
  keep_in(block + 2 * kPage);
  MUST(mprotect(pages, kPage, PROT_NONE) == 0 && mprotect(pages + kPage, kPage, PROT_READ) == 0);
  MUST(mprotect(block + kPage, kPage, PROT_NONE) == 0);
  lose(1000);
}

static void guard_region(void) {
  enum { kInstallGuard = 102 };
  char* pages = map_private(2 * kPage);
  if (madvise(pages, kPage, kInstallGuard) != 0) exit(kCannotRunHere);
  keep_in(pages + kPage);
  lose(1000);
}

static void truncated_file(void) {
  const int file = fileno(tmpfile());
  MUST(ftruncate(file, 4 * kPage) == 0);
  char* pages = memset(map(4 * kPage, MAP_SHARED, file), 1, 4 * kPage);
  memset(map(4 * kPage, MAP_PRIVATE, file), 1, 4 * kPage);
  keep_in(pages);
  MUST(ftruncate(file, kPage) == 0);
  lose(1000);
}

// Nobody serves the faults, so an access would wait for good.
static void unserved_faults(void) {
  const int faults = syscall(SYS_userfaultfd, UFFD_USER_MODE_ONLY);
  struct uffdio_api api = {.api = UFFD_API};
  if (faults < 0 || ioctl(faults, UFFDIO_API, &api) != 0) exit(kCannotRunHere);
  char* block = root = aligned_alloc(kPage, 256 * kPage);
  keep_in(block);
  struct uffdio_register range = {{(uintptr_t)block, 256 * kPage}, UFFDIO_REGISTER_MODE_MISSING};
  MUST(ioctl(faults, UFFDIO_REGISTER, &range) == 0);
  lose(1000);
}

static void huge_reservations(void) {
  const size_t size = (size_t)64 << 30;
  MUST(mmap(NULL, 4 * size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) != MAP_FAILED);
  char* sparse = map_private(size);
  keep_in(sparse + size / 2);
  keep_in(sparse + size - 8);
  lose(1000);
}

static void tagged_and_empty(void) {
  static void* volatile empty;
  root = (void*)((uintptr_t)malloc(40) | (uintptr_t)0xfffc << 48);
  empty = malloc(0);
  lose(1000);
}

static void spare_bytes(void) {
  char* block = root = calloc(1, 9);
  keep_in(block + malloc_usable_size(block) - 8);
  lose(1000);
}

APART static void make_ring(void) {
  void **first = calloc(1, 100), **last = first;
  for (int i = 1; i < 10; i++) last = *last = calloc(1, 100);
  *last = first;
}

static void ring(void) {
  make_ring();
  lose(0);
}

// The holders go to the thread's cache, then to a fast bin, or to an ordinary bin.
APART static void free_holders(void) {
  void** holders[50];
  for (int i = 0; i < 50; i++) {
    holders[i] = calloc(1, i < 40 ? 48 : 2000);
    holders[i][4] = calloc(1, 20);
  }
  for (int i = 49; i >= 0; i--) free(holders[i]);
}

static void freed_holders(void) {
  free_holders();
  wipe_stack();
}

// The top of the arena starts in this block's last word.
static void beside_the_top(void) {
  lose(0);
  drop(1000);
  wipe_stack();
}

static void unrecorded_holder(void) {
  hperf_disable();
  root = calloc(1, 32);
  hperf_enable();
  keep_in(root);
  freed_holders();
}

static void inherited_holder(void) {
  root = calloc(1, 32);
  if (fork() != 0) {
    MUST(wait(NULL) > 0);
    return;
  }
  keep_in(root);
  freed_holders();
}

APART static void take_from_pool(char* pool) {
  hperf_report_mem_alloc(pool + 1000, 1000);
  hperf_report_mem_alloc(pool + 2000, 100);
  keep_in(pool + 2000);
  *(char**)pool = pool + 2000;
}

static void pool(void) {
  take_from_pool(root = calloc(1, 4000));
  lose(0);
}

static void other_user(void) {
  if (getuid() == 0) MUST(setuid(65534) == 0);
  MUST(prctl(PR_SET_DUMPABLE, 0) == 0);
  mappings();
}

// The overflow ruins the header and the links of a free chunk.
static void damaged_heap(void) {
  lose(1000);
  char* block = root = malloc(5000);
  void* neighbour = malloc(5000);
  keep_in(block);
  free(neighbour);
  memset(block + 4000, 0x41, 1100);
  _exit(0);
}

static void long_list(void) {
  for (int i = 0; i < 500000; i++) {
    void** link = calloc(1, 16);
    *link = root;
    root = link;
  }
  lose(1000);
}

// The agent moves addresses that are used again and again to another table, with the blocks that are there already.
static void busy_addresses(void) {
  static void *before, *after;
  keep_in(&before);
  lose(400);
  for (int i = 0; i < 100000; i++) free(malloc(200));
  keep_in(&after);
  lose(600);
}

static void much_lost(void) { lose(2 << 20); }

int main(int argc, char** argv) {
  static const struct Way ways[] = {
      WAY(mappings),          WAY(protected_pages),   WAY(guard_region),     WAY(truncated_file), WAY(unserved_faults),
      WAY(huge_reservations), WAY(tagged_and_empty),  WAY(spare_bytes),      WAY(ring),           WAY(freed_holders),
      WAY(beside_the_top),    WAY(unrecorded_holder), WAY(inherited_holder), WAY(pool),           WAY(other_user),
      WAY(damaged_heap),      WAY(long_list),         WAY(busy_addresses),   WAY(much_lost)};
  run_way(ways, argv[argc - 1]);
}
