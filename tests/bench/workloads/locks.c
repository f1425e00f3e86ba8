// Little but calls that may wait. Usage: locks free|contended|pipe ROUNDS
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { THREADS = 4, STEPS = 40 };

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static volatile unsigned long state = 1;
static long rounds;

static void* update_under_lock(void* unused) {
  for (long round = 0; round < rounds; round++) {
    pthread_mutex_lock(&mutex);
    unsigned long value = state;
    for (int step = 0; step < STEPS; step++) value = value * value + 1;
    state = value;
    pthread_mutex_unlock(&mutex);
  }
  return unused;
}

static int pass_bytes_through_a_pipe(void) {
  int ends[2];
  char bytes[64] = {0};
  if (pipe(ends) != 0) return 1;
  for (long round = 0; round < rounds; round++) {
    if (write(ends[1], bytes, sizeof bytes) < 0 || read(ends[0], bytes, sizeof bytes) < 0) return 1;
  }
  return 0;
}

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  rounds = atol(argv[2]);
  if (strcmp(argv[1], "pipe") == 0) return pass_bytes_through_a_pipe();
  const int count = strcmp(argv[1], "contended") == 0 ? THREADS : 1;
  pthread_t threads[THREADS];
  for (int i = 0; i < count; i++) pthread_create(&threads[i], NULL, update_under_lock, NULL);
  for (int i = 0; i < count; i++) pthread_join(threads[i], NULL);
  return 0;
}
