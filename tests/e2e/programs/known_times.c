// Work of known length, in the way that the first argument names. It prints what its own clocks measured, in ns.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define APART __attribute__((noinline))
#define UNSEEN static inline __attribute__((always_inline, no_instrument_function))

static volatile uint64_t seed = 1;

UNSEEN int64_t read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1000000000 + now.tv_nsec;
}

// Each step waits for the one before.
UNSEEN void churn(long steps) {
  uint64_t state = seed;
  for (long step = 0; step < steps; step++) state = (state ^ state >> 7) * 0x9e3779b97f4a7c15;
  seed = state;
}

APART void piece(long steps) { churn(steps); }
APART void in_calls(long calls, long steps) {
  for (long call = 0; call < calls; call++) piece(steps);
}
APART void in_one_loop(long calls, long steps) { churn(calls * steps); }

APART void sleeper(void) { usleep(20000); }
APART void spinner(void) { churn(10000000); }

APART void usually_tiny(int slow) {
  if (slow) usleep(2000);
}
APART void with_outlier(void) {
  for (int call = 0; call < 500000; call++) usually_tiny(call == 400000);
}
APART void turning_slow(void) {
  for (int call = 0; call < 500300; call++) usually_tiny(call >= 500000);
}

int main(int count, char** arguments) {
  if (strcmp(arguments[1], "split") == 0) {
    // In turns, so that a change in the machine's speed hits both alike.
    const long turns = atol(arguments[2]), steps = atol(arguments[3]);
    for (long turn = 0; turn < turns; turn++) {
      in_calls(1000, steps);
      in_one_loop(1000, steps);
    }
  } else if (strcmp(arguments[1], "wait") == 0) {
    int64_t spun = 0;
    for (int turn = 0; turn < 5; turn++) {
      sleeper();
      spun -= read_clock(CLOCK_THREAD_CPUTIME_ID);
      spinner();
      spun += read_clock(CLOCK_THREAD_CPUTIME_ID);
    }
    printf("%lld\n", (long long)spun);
  } else {
    with_outlier();
    turning_slow();
  }
}
