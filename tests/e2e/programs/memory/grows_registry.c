// After a snapshot it makes eight entries through two uninstrumented functions, keeps four more, and maps two pages
// more.
#include <hperf/probe.h>
#include <sys/mman.h>
#include <unistd.h>

#include "ways.h"

void registry_load(void* (*make)(void));
void cache_load(void* (*make)(void));
extern void* cache_entries[4];

APART void* make_entry(void) {
  void* volatile entry = malloc(100);
  return entry;
}

int main(void) {
  for (int turn = 1; turn <= 2; turn++) {
    registry_load(make_entry);
    cache_load(make_entry);
    for (int i = 0; i < 4; i++) free(cache_entries[i]);
    MUST(mmap(NULL, turn * getpagesize(), PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
    if (turn == 1) hperf_write_report("between");
  }
}
