#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>

void say_goodbye(void) { puts("goodbye"); }
void handler(int number) { exit(4); }
void tiny(void) {}

int main(void) {
  const struct itimerval soon = {.it_value = {0, 2000}};
  atexit(say_goodbye);
  signal(SIGALRM, handler);
  setitimer(ITIMER_REAL, &soon, NULL);
  for (;;) tiny();
}
