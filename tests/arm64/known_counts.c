// Functions whose bodies run a known number of instructions.
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

// Runs 2 * rounds + 2 instructions.
#define SPIN(rounds)                                                               \
  __asm__ volatile("movz x9, %0; movk x9, %1, lsl 16; 1: subs x9, x9, #1; b.ne 1b" \
                   :                                                               \
                   : "i"((rounds) % 65536), "i"((rounds) / 65536)                  \
                   : "x9", "cc")

#define FUNCTION __attribute__((noipa)) void

FUNCTION empty(void) { __asm__ volatile(""); }
FUNCTION tiny(void) { SPIN(4); }
FUNCTION medium(void) { SPIN(4999); }
FUNCTION long_running(void) { SPIN(9999999); }
FUNCTION in_thread(void) { SPIN(1499999); }
FUNCTION in_child(void) { SPIN(349); }

FUNCTION light_caller(void) {
  SPIN(49);
  tiny();
  medium();
}

FUNCTION busy_caller(void) {
  SPIN(549);
  tiny();
  medium();
}

// Pre-empts the main thread in the middle of long_running.
static void* run_thread(void* unused) {
  usleep(10000);
  in_thread();
  return unused;
}

int main(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, run_thread, NULL);
  if (pthread_setschedprio(pthread_self(), 1) != 0) return 1;
  long_running();
  pthread_join(thread, NULL);
  for (int round = 0; round < 100; ++round) {
    empty();
    light_caller();
    busy_caller();
  }
  if (fork() == 0) {
    in_child();
    return 0;
  }
  int status = 1;
  wait(&status);
  return status != 0;
}
