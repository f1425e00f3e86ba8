// One function computes. One makes system calls that each outlast several periods, and one takes page faults.
#include <sys/mman.h>
#include <sys/resource.h>

#include "../truth.h"

enum { KEYS = 16 << 20, ARENA = 32 << 20 };
static char keys[KEYS];

APART void compute(void) { SPIN(330); }

APART void make_keys(int source) { CHECK(read(source, keys, KEYS) == KEYS); }

APART void touch_pages(volatile char* arena) {
  for (long at = 0; at < ARENA; at += 4096) arena[at] = 1;
}

long cpu_ms(void) { return clock_ns(CLOCK_THREAD_CPUTIME_ID) / 1000000; }

int main(void) {
  int source = open("/dev/urandom", O_RDONLY);
  TELL_CPU("compute", compute());
  for (long end = cpu_ms() + 400; cpu_ms() < end;) TELL_CPU("make_keys", make_keys(source));
  for (long end = cpu_ms() + 300; cpu_ms() < end;) {
    char* arena = mmap(NULL, ARENA, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    madvise(arena, ARENA, MADV_NOHUGEPAGE);
    TELL_CPU("touch_pages", touch_pages(arena));
    munmap(arena, ARENA);
  }
  struct rusage usage;
  getrusage(RUSAGE_THREAD, &usage);
  tell("user", usage.ru_utime.tv_sec * 1000000000 + usage.ru_utime.tv_usec * 1000);
  tell("kernel", usage.ru_stime.tv_sec * 1000000000 + usage.ru_stime.tv_usec * 1000);
}
