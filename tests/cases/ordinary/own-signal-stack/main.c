// A handler runs on the program's small alternate stack, finds itself there, and ends the process with little room
// left.
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <unistd.h>

enum { GUARD = 1 << 16, SPARE = 3000, AUTO_DISARM = 1U << 31 };
static stack_t own;
static int seen_flags, is_within, change_error;

void look(int number) {
  stack_t now;
  sigaltstack(NULL, &now);
  seen_flags = now.ss_flags;
  is_within = (size_t)((char*)&now - (char*)own.ss_sp) < own.ss_size;
  if (now.ss_flags == SS_ONSTACK) change_error = sigaltstack(&own, NULL) != 0 ? errno : 0;
}

void end(int number) { _exit(7); }

int main(void) {
  char* memory = mmap(NULL, 2 * GUARD, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(memory, GUARD, PROT_NONE);
  printf("too small: %d\n", sigaltstack(&(stack_t){memory, 0, 100}, NULL) != 0 && errno == ENOMEM);
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = look, .sa_flags = SA_ONSTACK}, NULL);
  sigaction(SIGUSR2, &(struct sigaction){.sa_handler = end, .sa_flags = SA_ONSTACK}, NULL);
  for (int disarms = 1; disarms >= 0; disarms--) {
    own = (stack_t){memory + GUARD, disarms ? (int)AUTO_DISARM : 0, getauxval(AT_MINSIGSTKSZ) + SPARE};
    stack_t after;
    sigaltstack(&own, NULL);
    raise(SIGUSR1);
    sigaltstack(NULL, &after);
    printf("%d %d %d, then %x %d\n", seen_flags, is_within, change_error, after.ss_flags, after.ss_sp == own.ss_sp);
  }
  fflush(stdout);
  raise(SIGUSR2);
}
