// Functions that cause a known number of page faults, context switches and instructions.
#define _GNU_SOURCE
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define FUNCTION __attribute__((noinline)) void
#define PLAIN __attribute__((no_instrument_function)) static void

PLAIN touch(size_t pages) {
  const size_t size = pages * getpagesize();
  char* memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  madvise(memory, size, MADV_NOHUGEPAGE);
  for (size_t page = 0; page < pages; ++page) memory[page * getpagesize()] = 1;
  munmap(memory, size);
}

FUNCTION inner(void) { touch(300); }
FUNCTION in_child(void) { touch(700); }
FUNCTION idle(void) { __asm__ volatile(""); }

FUNCTION outer(void) {
  touch(1000);
  inner();
}

FUNCTION nap(void) {
  for (int i = 0; i < 20; ++i) usleep(1000);
}

// The agent touches many fresh pages to record these blocks; the program touches one.
FUNCTION allocate(void) {
  for (int i = 0; i < 20000; ++i) free(malloc(16));
}

// Two instructions a round.
FUNCTION spin(void) {
  long rounds = 5000000;
#ifdef __aarch64__
  __asm__ volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(rounds) : : "cc");
#else
  __asm__ volatile("1: dec %0; jnz 1b" : "+r"(rounds) : : "cc");
#endif
}

static void* in_thread(void* unused) {
  touch(500);
  return unused;
}

int main(int argc, char** argv) {
  touch(1);  // the first use of libc's code faults too
  if (argc > 1 && strcmp(argv[1], "close") == 0) closefrom(3);
  pthread_t thread;
  pthread_create(&thread, NULL, in_thread, NULL);
  pthread_join(thread, NULL);
  outer();
  nap();
  spin();
  allocate();
  for (int i = 0; i < 20000; ++i) idle();
  if (fork() == 0) {
    in_child();
    return 0;
  }
  int status = 1;
  wait(&status);
  return status != 0;
}
