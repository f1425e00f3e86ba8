// Does one thing after another, and prints the time of day before and after each.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { kCups = 4000, kCupBytes = 1000, kSpills = 500, kSpillBytes = 200, kCellarBytes = 8 << 20, kTrayBytes = 1 << 20 };

static pthread_mutex_t till_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_int stage;
static void* cups[kCups];
static void* volatile last_block;
static void* volatile menu;
static volatile unsigned sink;

static void mark(const char* name) {
  struct timespec now;
  usleep(30000);
  clock_gettime(CLOCK_REALTIME, &now);
  printf("%s %ld %ld\n", name, (long)now.tv_sec, now.tv_nsec);
  usleep(30000);
}

static double cpu_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void grind(void) {
  for (const double end = cpu_seconds() + 0.3; cpu_seconds() < end;) {
    for (int turn = 0; turn < 1000000; turn++) sink = sink * 31 + 7;  // the hot line
  }
}

static void froth(void) {
  for (const double end = cpu_seconds() + 0.1; cpu_seconds() < end;) {
    for (int turn = 0; turn < 1000000; turn++) sink ^= turn;
  }
}

static void stack_cups(void) {
  for (int cup = 0; cup < kCups; cup++) cups[cup] = malloc(kCupBytes);
}

static void clear_cups(void) {
  for (int cup = 0; cup < kCups; cup++) {
    free(cups[cup]);
    cups[cup] = NULL;
  }
}

static void spill(void) {
  for (int drop = 0; drop < kSpills; drop++) last_block = malloc(kSpillBytes);
  last_block = NULL;
}

static void stir(void) {
  for (int turn = 0; turn < 100000; turn++) free(last_block = malloc(16));
}

static void print_menu(void) { menu = malloc(777); }

static void dig_cellar(void) {
  sink = mmap(NULL, kCellarBytes, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != NULL;
}

static void* count_till(void* unused) {
  pthread_setname_np(pthread_self(), "owner");
  pthread_mutex_lock(&till_lock);
  stage = 1;
  while (stage != 2) usleep(1000);
  usleep(200000);
  pthread_mutex_unlock(&till_lock);
  return unused;
}

static void take_payment(void) {
  while (stage != 1) usleep(1000);
  stage = 2;
  pthread_mutex_lock(&till_lock);
  pthread_mutex_unlock(&till_lock);
}

static void carry_tray(void) { last_block = malloc(kTrayBytes); }

int main(int argc, char** argv) {
  (void)argv;
  if (argc > 1 && fork() == 0) {
    carry_tray();
    return 0;
  }
  mark("opened");
  stack_cups();
  grind();
  mark("ground");
  clear_cups();
  mark("cleared");
  spill();
  stir();
  froth();
  mark("frothed");
  print_menu();
  dig_cellar();
  pthread_t owner;
  pthread_create(&owner, NULL, count_till, NULL);
  take_payment();
  pthread_join(owner, NULL);
  wait(NULL);
  return 0;
}
