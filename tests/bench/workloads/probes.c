// Prints the nanoseconds of CPU time for a timed call, for a call after hperf_disable, and for a named scope.
#include <hperf/probe.h>
#include <stdio.h>
#include <time.h>

enum { ROUNDS = 5000000 };

__attribute__((noinline)) void call(void) { __asm__ volatile(""); }

__attribute__((noinline, no_instrument_function)) void scope(void) {
  hperf_scope_enter("scope", NULL);
  hperf_scope_leave("scope");
}

double nanoseconds_for(void (*function)(void)) {
  const clock_t start = clock();
  for (int round = 0; round < ROUNDS; round++) function();
  return (double)(clock() - start) * 1e9 / CLOCKS_PER_SEC / ROUNDS;
}

int main(void) {
  nanoseconds_for(call);  // fills the timeline
  const double timed = nanoseconds_for(call);
  hperf_disable();
  const double disabled = nanoseconds_for(call);
  hperf_enable();
  printf("%.1f %.1f %.1f\n", timed, disabled, nanoseconds_for(scope));
}
