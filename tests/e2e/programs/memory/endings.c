// Ends in many ways, with blocks that only stacks and registers hold. Each way loses 1000 bytes in all.
#define _GNU_SOURCE
#include <err.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "ways.h"

static sem_t ready;
static __thread void* per_thread;

static void start(void* (*work)(void*), void* argument) {
  pthread_t thread;
  MUST(pthread_create(&thread, NULL, work, argument) == 0);
}

static void start_and_wait(void* (*work)(void*)) {
  start(work, NULL);
  sem_wait(&ready);
}

// The compiler keeps these in registers across the call.
APART static void hold_while(void (*volatile call)(void)) {
  void *first = malloc(10), *second = malloc(20), *third = malloc(30);
  wipe_stack();
  call();
  free(first), free(second), free(third);
}

static void call_exit(void) { exit(0); }
static void call_quick_exit(void) { quick_exit(0); }
static void call_underscore_exit(void) { _exit(0); }
static void call_exit_group(void) { syscall(SYS_exit_group, 0); }
static void call_errx(void) { errx(0, "done"); }
static void call_exec(void) { execl("/bin/true", "true", NULL); }
static void call_raise(void) { raise(SIGTERM); }
static void call_kill(void) { raise(SIGKILL); }

static void by_exit(void) { lose(1000), hold_while(call_exit); }
static void by_quick_exit(void) { lose(1000), hold_while(call_quick_exit); }
static void by_underscore_exit(void) { lose(1000), hold_while(call_underscore_exit); }
static void by_exit_group(void) { lose(1000), hold_while(call_exit_group); }
static void by_errx(void) { lose(1000), hold_while(call_errx); }
static void by_exec(void) { lose(1000), hold_while(call_exec); }
static void by_signal(void) { lose(1000), hold_while(call_raise); }
static void by_sigkill(void) { lose(1000), hold_while(call_kill); }

static void after_failed_exec(void) {
  lose(1000);
  execl("/", "folder", NULL);
}

// Nothing is wiped, so exit's frames lie over many stale pointers.
static void by_return(void) {
  void* volatile copies[200];
  copies[0] = malloc(1000);
  for (int i = 1; i < 200; i++) copies[i] = copies[0];
}

static void sleep_for_good(void) {
  sem_post(&ready);
  for (;;) pause();
}

static void spin_for_good(void) {
  sem_post(&ready);
  for (volatile int turn = 0;; turn = 1) (void)turn;
}

static void* sleeper(void* unused) {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, NULL);
  keep_in(&per_thread);
  hold_while(sleep_for_good);
  return unused;
}

static void* spinner(void* unused) { return hold_while(spin_for_good), unused; }

// Its one table of blocks keeps moving.
static void* churner(void* unused) {
  void** table = calloc(1, 8);
  keep_in(table);
  sem_post(&ready);
  for (size_t turn = 0;; turn++) {
    table = realloc(table, 8 + turn % 50 * 100);
    free(calloc(1, turn % 300));
  }
  return unused;
}

static void* user_of_argument(void* argument) {
  for (void* volatile held = argument;; (void)held) pause();
}

static void running_threads(void) {
  lose(1000);
  start_and_wait(sleeper);
  start_and_wait(spinner);
  start_and_wait(churner);
  start_and_wait(churner);
  for (int i = 0; i < 20; i++) start(user_of_argument, malloc(40));
}

static void* loser(void* unused) {
  void* volatile copies[50];
  copies[0] = malloc(500);
  for (int i = 1; i < 50; i++) copies[i] = copies[0];
  return unused;
}

static void ended_threads(void) {
  pthread_t threads[2];
  for (int i = 0; i < 2; i++) MUST(pthread_create(&threads[i], NULL, loser, NULL) == 0);
  for (int i = 0; i < 2; i++) pthread_join(threads[i], NULL);
}

static void* idler(void* unused) { return unused; }

static void reused_own_stack(void) {
  static _Alignas(kPage) char stack[256 << 10];
  pthread_attr_t attributes;
  pthread_t thread;
  pthread_attr_init(&attributes);
  pthread_attr_setstack(&attributes, stack, sizeof stack);
  MUST(pthread_create(&thread, &attributes, idler, NULL) == 0 && pthread_join(thread, NULL) == 0);
  keep_in(stack + sizeof stack / 2);
  lose(1000);
}

static void* exiter(void* unused) { return hold_while(call_underscore_exit), unused; }

static void threads_exit_at_once(void) {
  lose(1000);
  for (int i = 0; i < 4; i++) start(exiter, NULL);
  hold_while(sleep_for_good);
}

static pthread_t main_thread;
static void* survivor(void* unused) { return pthread_join(main_thread, NULL), lose(1000), unused; }

static void main_ends_first(void) {
  main_thread = pthread_self();
  start(survivor, NULL);
  pthread_exit(NULL);
}

static ucontext_t fiber, scheduler;
static void switch_to_fiber(void) { swapcontext(&scheduler, &fiber); }

// The scheduler's frames lie below the fiber's stack pointer.
static void fiber_within_stack(void) {
  char stack[64 << 10];
  lose(1000);
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  makecontext(&fiber, call_exit, 0);
  void* volatile* below = __builtin_alloca(16);
  keep_in((void*)below);
  hold_while(switch_to_fiber);
}

static void* deaf(void* unused) {
  const unsigned long all = ~0UL;
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, sizeof all);
  hold_while(sleep_for_good);
  return unused;
}

static void unstoppable_thread(void) { lose(1000), start_and_wait(deaf); }

int main(int argc, char** argv) {
  static const struct Way ways[] = {WAY(by_exit),
                                    WAY(by_quick_exit),
                                    WAY(by_underscore_exit),
                                    WAY(by_exit_group),
                                    WAY(by_errx),
                                    WAY(by_exec),
                                    WAY(by_signal),
                                    WAY(by_sigkill),
                                    WAY(after_failed_exec),
                                    WAY(by_return),
                                    WAY(running_threads),
                                    WAY(ended_threads),
                                    WAY(reused_own_stack),
                                    WAY(threads_exit_at_once),
                                    WAY(main_ends_first),
                                    WAY(fiber_within_stack),
                                    WAY(unstoppable_thread)};
  sem_init(&ready, 0, 0);
  run_way(ways, argv[argc - 1]);
}
