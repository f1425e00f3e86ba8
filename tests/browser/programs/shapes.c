// Runs of a chosen size. Usage: shapes THREADS ROUNDS DEPTH
// Each round of each thread recurses DEPTH deep and makes three more calls there.
#include <pthread.h>
#include <stdlib.h>

enum { kThreadsAtOnce = 16, kStackBytes = 16 << 20 };

static int rounds, depth;
static __thread volatile unsigned sink;

static void spin(void) {
  for (unsigned left = sink % 256; left > 0; left--) sink += 0;
  sink = sink * 1664525 + 1013904223;
}
static void parse(void) { spin(); }
static void reply(void) { sink++; }

static void descend(int left) {
  if (left > 1) {
    descend(left - 1);
    return;
  }
  parse();
  reply();
}

static void* serve(void* unused) {
  for (int round = 0; round < rounds; round++) descend(depth);
  return unused;
}

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  rounds = atoi(argv[2]);
  depth = atoi(argv[3]);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  for (int left = atoi(argv[1]); left > 0; left -= kThreadsAtOnce) {
    pthread_t threads[kThreadsAtOnce];
    const int count = left < kThreadsAtOnce ? left : kThreadsAtOnce;
    for (int at = 0; at < count; at++) pthread_create(&threads[at], &attributes, serve, NULL);
    for (int at = 0; at < count; at++) pthread_join(threads[at], NULL);
  }
  return 0;
}
