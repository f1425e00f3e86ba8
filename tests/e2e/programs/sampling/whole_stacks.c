// Spends its time below qsort, in the vDSO, in a signal handler, and on two lines of an inlined function.
#include "../truth.h"

static int numbers[4000];

APART int compare(const void* a, const void* b) {
  SPIN(0.002);
  return *(const int*)a - *(const int*)b;
}

static inline __attribute__((always_inline)) void shuffle_and_sort(int rounds) {
  while (rounds--) {
    for (int i = 0; i < 4000; i++) numbers[i] = rand() % 10000;
    qsort(numbers, 4000, sizeof *numbers, compare);
    CHECK(numbers[0] <= numbers[1]);
  }
}

APART void sort_orders(void) { shuffle_and_sort(9); }
APART void sort_names(void) { shuffle_and_sort(4); }

APART void watch_clock(void) {
  for (int i = 0; i < 15000000; i++) clock_ns(CLOCK_MONOTONIC);
}

APART void reload(int number) { SPIN(number == SIGHUP ? 400 : 0); }
APART void ask_for_reload(void) { CHECK(raise(SIGHUP) == 0); }

static inline __attribute__((always_inline)) void checksum(void) {
  TELL_CPU("hot line", SPIN(230));
  TELL_CPU("warm line", SPIN(80));
}

APART void store(void) { checksum(); }

int main(void) {
  signal(SIGHUP, reload);
  TELL_CPU("sort_orders", sort_orders());
  TELL_CPU("sort_names", sort_names());
  TELL_CPU("watch_clock", watch_clock());
  TELL_CPU("reload", ask_for_reload());
  store();
}
