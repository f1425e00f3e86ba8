// Each mode has one trouble that stands out. Usage: next_steps MODE
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))

static volatile unsigned sum;
void* volatile block;

static inline __attribute__((always_inline, no_instrument_function)) void compute_for(long microseconds) {
  for (const clock_t end = clock() + microseconds; clock() < end;) {
    for (int step = 0; step < 10000; step++) sum += step;
  }
}

APART void compute(void) { compute_for(200000); }
APART void nap(void) { usleep(200000); }
APART void serve(int request) { compute_for(request % 20 == 0 ? 20000 : 100); }
APART void tiny(void) { sum++; }
static inline void inlined(void) { sum++; }

APART void call_twice(void) {
  tiny();  // first call
  inlined();
  tiny();  // second call
}

int main(int count, char** arguments) {
  const char* mode = arguments[count - 1];
  if (strcmp(mode, "compute") == 0) compute();  // call of compute
  if (strcmp(mode, "nap") == 0) nap();
  if (strcmp(mode, "calls") == 0) call_twice();
  for (int request = 0; strcmp(mode, "serve") == 0 && request < 100; request++) serve(request);
  for (int call = 0; strcmp(mode, "tiny") == 0 && call < 1000000; call++) tiny();
  for (int call = 0; strcmp(mode, "allocate") == 0 && call < 300000; call++) free(block = malloc(16));
}
