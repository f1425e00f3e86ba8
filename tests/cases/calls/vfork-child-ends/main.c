#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile int handled;

void handler(int number) { handled++; }
void complain(void) {}
__attribute__((noinline)) void become(const char* program) {
  execlp(program, program, "0.4", NULL);
  complain();
  abort();
}
__attribute__((noinline)) void spawn(const char* program) {
  if (vfork() == 0) become(program);
  wait(NULL);
}
void after(void) {}

int main(void) {
  signal(SIGUSR1, handler);
  spawn("sleep");
  spawn("no-such-program");
  after();
  raise(SIGUSR1);
  printf("%d\n", handled);
}
