// A server that reads orders such as "work 100" from stdin, carries each out, and answers with its process id.
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#define OWN_FRAME __attribute__((noinline))

static void* blocks[1000];
static int held;
static volatile unsigned result;
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;
static sem_t lock_is_held;

static void check(int succeeded) {
  if (!succeeded) abort();
}

OWN_FRAME void work(void) {
  unsigned value = result;
  for (int step = 0; step < 20000; step++) value = (value ^ value >> 7) * 2654435761U + 1;
  result = value;
}

OWN_FRAME void take(void) { check((blocks[held++] = malloc(1000)) != NULL); }
OWN_FRAME void give(void) { free(blocks[--held]); }
OWN_FRAME void resize(void) { check((blocks[held - 1] = realloc(blocks[held - 1], 1 << 20)) != NULL); }
OWN_FRAME void lose(void) { check(memset(malloc(100), 0, 100) != NULL); }
OWN_FRAME void map(void) { check(mmap(NULL, 1 << 20, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED); }

OWN_FRAME void nap(long milliseconds) {
  if (milliseconds > 0) check(nanosleep(&(struct timespec){0, milliseconds * 1000000}, NULL) == 0);
}

OWN_FRAME void* spin(void* unused) {
  pthread_setname_np(pthread_self(), "spinner");
  for (;;) {
    for (int round = 0; round < 200; round++) work();
    free(malloc(64));
    nap(10);
  }
  return unused;
}

OWN_FRAME void* visit(void* unused) {
  pthread_setname_np(pthread_self(), "visitor");
  free(malloc(10));
  return unused;
}

OWN_FRAME void* hold_table(void* unused) {
  pthread_mutex_lock(&table_lock);
  sem_post(&lock_is_held);
  nap(200);
  pthread_mutex_unlock(&table_lock);
  return unused;
}

OWN_FRAME void read_table(void) {
  pthread_mutex_lock(&table_lock);
  pthread_mutex_unlock(&table_lock);
}

static pthread_t start(void* (*routine)(void*)) {
  pthread_t thread;
  check(pthread_create(&thread, NULL, routine, NULL) == 0);
  return thread;
}

static void host_visitor(void) { pthread_join(start(visit), NULL); }
static void start_spinner(void) { start(spin); }
static void nap_briefly(void) { nap(0); }
static void nap_long(void) { nap(50); }
static void run_again(void) { execl("/proc/self/exe", "takes_orders", NULL); }

static void contend(void) {
  const pthread_t holder = start(hold_table);
  sem_wait(&lock_is_held);
  read_table();
  pthread_join(holder, NULL);
}

static void* wait_for_table(void* unused) {
  read_table();
  return unused;
}

static void stall(void) {
  pthread_mutex_lock(&table_lock);
  start(wait_for_table);
  nap(50);
}

// The child takes the orders from here on.
static void hand_over(void) {
  if (fork() != 0) _exit(wait(NULL) < 0);
}

OWN_FRAME void serve(void);

// Takes further orders, until one is "leave".
OWN_FRAME void nest(void) {
  serve();
  ++result;
}

static const struct {
  const char* verb;
  void (*action)(void);
} kOrders[] = {{"work", work},          {"take", take},          {"give", give},
               {"resize", resize},      {"lose", lose},          {"map", map},
               {"blink", nap_briefly},  {"nap", nap_long},       {"contend", contend},
               {"visit", host_visitor}, {"spin", start_spinner}, {"fork", hand_over},
               {"exec", run_again},     {"nest", nest},          {"stall", stall}};

OWN_FRAME void serve(void) {
  for (;;) {
    char line[64] = "", verb[16];
    int count = 1;
    check(write(STDOUT_FILENO, line, snprintf(line, sizeof line, "%d\n", getpid())) > 0);
    memset(line, 0, sizeof line);
    const ssize_t size = read(STDIN_FILENO, line, sizeof line - 1);
    check(size >= 0);
    if (sscanf(line, "%15s %d", verb, &count) < 1 || strcmp(verb, "leave") == 0) return;
    for (size_t at = 0; at < sizeof kOrders / sizeof *kOrders; at++) {
      for (int done = 0; done < count && strcmp(verb, kOrders[at].verb) == 0; done++) kOrders[at].action();
    }
  }
}

int main(void) {
  sem_init(&lock_is_held, 0, 0);
  serve();
}
