#include <signal.h>
#include <stdlib.h>
#include <sys/time.h>

static volatile int handled;

void handler(int number) {
  if (handled == 200) return;
  free(malloc(24));
  handled++;
}
void tiny(void) {}

int main(void) {
  const struct itimerval often = {{0, 100}, {0, 100}}, never = {{0, 0}, {0, 0}};
  signal(SIGALRM, handler);
  setitimer(ITIMER_REAL, &often, NULL);
  while (handled < 200) tiny();
  setitimer(ITIMER_REAL, &never, NULL);
}
