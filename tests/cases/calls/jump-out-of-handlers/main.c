#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <sys/time.h>

static sigjmp_buf recovery;
static int* volatile nowhere;

void handler(int number) { siglongjmp(recovery, 1); }
void fault(void) { *nowhere = 1; }
void tiny(void) {}
void spin(void) {
  const struct itimerval soon = {.it_value = {0, 200}};
  setitimer(ITIMER_REAL, &soon, NULL);
  for (;;) tiny();
}
void recovered(void) {}
void guarded(void (*work)(void)) {
  if (sigsetjmp(recovery, 1) == 0) work();
  recovered();
}

int main(void) {
  signal(SIGSEGV, handler);
  signal(SIGALRM, handler);
  for (int i = 0; i < 100; i++) {
    guarded(fault);
    guarded(spin);
  }
  puts("done");
}
