// Ordinary work of about 100 ns, each kind as a function with hooks and as a twin without. Every call needs the result
// of the one before. Prints each kind's name and the mean ns of its twin.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#define APART __attribute__((noinline, aligned(64)))
#define NO_HOOKS __attribute__((no_instrument_function))
#define INLINE static inline __attribute__((always_inline)) NO_HOOKS

enum { kCallsPerBatch = 1000, kBatches = 20, kKeys = 4096, kCopiedBytes = 4096, kBytesPerTurn = 32 };

unsigned keys[kKeys];
unsigned char bytes[2 * kCopiedBytes], copy[kCopiedBytes];
int turns = 128;

INLINE unsigned next_random(unsigned seed) { return seed * 1664525 + 1013904223; }

INLINE unsigned hash_work(unsigned seed) {
  for (int at = 0; at < turns; at++) seed = seed * 33 + bytes[at];
  return seed;
}

INLINE unsigned update_work(unsigned seed) {
  for (int at = 0; at < turns; at++) copy[at & 255] += bytes[at] + seed;
  return seed + copy[0];
}

INLINE unsigned sum_work(unsigned seed) {
  const unsigned* from = keys + seed % 2;
  for (int at = 0; at < turns; at++) seed += from[at];
  return seed;
}

INLINE unsigned sort_work(unsigned seed) {
  enum { kValues = 10 };
  unsigned sorted[kValues];
  for (int count = 0; count < kValues; count++) {
    seed = next_random(seed);
    int at = count;
    for (; at > 0 && sorted[at - 1] > seed; at--) sorted[at] = sorted[at - 1];
    sorted[at] = seed;
  }
  return seed + (sorted[kValues / 2] & 2);
}

INLINE unsigned copy_work(unsigned seed) {
  memcpy(copy, bytes + seed % 2 * 64, kBytesPerTurn * turns);
  return seed + copy[kBytesPerTurn * turns - 1];
}

INLINE unsigned print_work(unsigned seed) {
  char text[32];
  return seed + snprintf(text, sizeof text, "%u:%s", seed | 1U << 30, "key");
}

INLINE unsigned parse_work(unsigned seed) {
  return seed + (unsigned)strtod(seed % 2 ? "2.7182818" : "3.1415926", NULL);
}

INLINE unsigned math_work(unsigned seed) {
  double value = seed % 100 + 1;
  for (int turn = 0; turn < 4; turn++) value = log(value + 2) * sin(value) + 9;
  return (unsigned)(value * 100);
}

NO_HOOKS static double now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

// In turns, so that a change in the machine's speed hits both alike.
NO_HOOKS static void compare(const char* name, unsigned with_hooks(unsigned), unsigned twin(unsigned)) {
  static unsigned result;
  double twin_ns = 0;
  for (int batch = 0; batch < kBatches; batch++) {
    for (int call = 0; call < kCallsPerBatch; call++) result = with_hooks(result);
    const double start = now_ns();
    for (int call = 0; call < kCallsPerBatch; call++) result = twin(result);
    twin_ns += now_ns() - start;
  }
  printf("%s %f\n", name, twin_ns / kBatches / kCallsPerBatch);
}

#define KINDS(each) each(hash) each(update) each(sum) each(sort) each(copy) each(print) each(parse) each(math)

#define DEFINE(kind)                                                        \
  APART unsigned hooked_##kind(unsigned seed) { return kind##_work(seed); } \
  APART NO_HOOKS unsigned twin_##kind(unsigned seed) { return kind##_work(seed); }
KINDS(DEFINE)

#define COMPARE(kind) compare(#kind, hooked_##kind, twin_##kind);
int main(void) { KINDS(COMPARE) }
