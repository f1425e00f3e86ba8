// Two threads count their finished steps in a file, which outlives them. Usage: counts_progress FILE STEPS
#define _GNU_SOURCE
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct Progress {
  volatile long thread_id;
  volatile long steps;
};

static long steps;

static void turn(unsigned long way);
static void left(unsigned long way) { turn(way / 2); }
static void right(unsigned long way) { turn(way / 2); }
static void turn(unsigned long way) {
  if (way > 1) (way % 2 == 0 ? left : right)(way);
}

// Now and then it takes a new path, so that the tree is still growing when the process is killed.
static void step(long number) {
  free(malloc(1 + number % 500));
  turn(number % 64 == 0 ? number / 64 % 1024 : 0);
}

static void* work(void* argument) {
  struct Progress* progress = argument;
  progress->thread_id = gettid();
  for (; progress->steps < steps; ++progress->steps) step(progress->steps);
  return NULL;
}

int main(int count, char** arguments) {
  if (count != 3) return 2;
  steps = atol(arguments[2]);
  struct Progress* progress =
      mmap(NULL, 2 * sizeof *progress, PROT_READ | PROT_WRITE, MAP_SHARED, open(arguments[1], O_RDWR), 0);
  pthread_t other;
  pthread_create(&other, NULL, work, &progress[1]);
  work(&progress[0]);
  pthread_join(other, NULL);
}
