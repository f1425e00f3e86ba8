// Most of the CPU time goes to threads that each live for a quarter of a sampling period.
#include <dirent.h>
#include <string.h>

#include "../truth.h"

// This thread's CPU time in whole scheduler ticks. On a busy machine, short threads tend to fall between the ticks.
#define TICK_CLOCK ((clockid_t)-4)

static long spent, ticked;

APART void answer_request(void) { SPIN(1); }
APART void tidy_up(void) { SPIN(200); }

void* request(void* unused) {
  long since = clock_ns(CLOCK_THREAD_CPUTIME_ID), ticks = clock_ns(TICK_CLOCK);
  answer_request();
  __atomic_fetch_add(&ticked, clock_ns(TICK_CLOCK) - ticks, __ATOMIC_RELAXED);
  __atomic_fetch_add(&spent, clock_ns(CLOCK_THREAD_CPUTIME_ID) - since, __ATOMIC_RELAXED);
  return unused;
}

int timers_and_descriptors(void) {
  int count = 0;
  char line[200];
  FILE* timers = fopen("/proc/self/timers", "r");
  while (timers && fgets(line, sizeof line, timers)) count += strncmp(line, "ID:", 3) == 0;
  for (DIR* descriptors = opendir("/proc/self/fd"); descriptors && readdir(descriptors);) count++;
  return count;
}

int main(void) {
  int before = timers_and_descriptors();
  for (int batch = 0; batch < 60; batch++) {
    pthread_t threads[8];
    for (int i = 0; i < 8; i++) CHECK(pthread_create(&threads[i], NULL, request, NULL) == 0);
    for (int i = 0; i < 8; i++) CHECK(pthread_join(threads[i], NULL) == 0);
  }
  CHECK(timers_and_descriptors() < before + 50);
  tell("answer_request", spent);
  tell("ticked", ticked);
  TELL_CPU("tidy_up", tidy_up());
}
