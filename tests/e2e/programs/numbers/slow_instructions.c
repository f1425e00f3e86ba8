// A few slow instructions, which are still under way when the next hook runs, as a cache miss is. An empty function is
// called after them. The argument says for how many batches the work is left out at first.
// Prints the ns that the work takes without hooks, in the quickest batch.
#include <hperf/probe.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define NOINLINE __attribute__((noinline))
#define NO_HOOKS __attribute__((no_instrument_function))

enum { kCalls = 3000, kBatches = 20 };
volatile double divisor = 1.0000001;
void* volatile block;
double value = 1e100;
int divisions;

NOINLINE NO_HOOKS void divide(void) {
  const double by = divisor;
  double result = value;
  for (int done = 0; done < divisions; done += 8) result = result / by / by / by / by / by / by / by / by;
  value = result;
}

NOINLINE void in_function(void) { divide(); }

NOINLINE void before_allocation(void) {
  divide();
  free(block = malloc(8));
}

NOINLINE NO_HOOKS void scoped(void) {
  HPERF_SCOPE("in_scope");
  divide();
}

NOINLINE NO_HOOKS void labelled(void) {
  HPERF_LABELLED_SCOPE("in_labelled_scope", "label");
  divide();
}

NOINLINE void bystander(void) { block = NULL; }

NO_HOOKS static void run_batch(void work(void)) {
  for (int call = 0; call < kCalls; call++) {
    work();
    bystander();
  }
}

NO_HOOKS static long plain_ns(void) {
  struct timespec start, end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  for (int call = 0; call < kCalls; call++) divide();
  clock_gettime(CLOCK_MONOTONIC, &end);
  return ((end.tv_sec - start.tv_sec) * 1000000000 + end.tv_nsec - start.tv_nsec) / kCalls;
}

int main(int count, char** arguments) {
  long quickest_ns = LONG_MAX;
  for (int batch = 0; batch < kBatches; batch++) {
    divisions = count > 1 && batch < atoi(arguments[1]) ? 0 : 32;
    run_batch(in_function);
    run_batch(before_allocation);
    run_batch(scoped);
    run_batch(labelled);
    const long ns = plain_ns();
    if (divisions > 0 && ns < quickest_ns) quickest_ns = ns;
  }
  printf("%ld\n", quickest_ns);
}
