#include <signal.h>
#include <stdio.h>
#include <time.h>

static volatile int handled[2];

void handler(int number) { handled[number == SIGUSR2]++; }
void tiny(void) {}
timer_t start_timer(int number, long nanoseconds) {
  struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = number};
  const struct itimerspec period = {{0, nanoseconds}, {0, nanoseconds}};
  timer_t timer;
  signal(number, handler);
  timer_create(CLOCK_MONOTONIC, &event, &timer);
  timer_settime(timer, 0, &period, NULL);
  return timer;
}

int main(void) {
  timer_t first = start_timer(SIGUSR1, 70000), second = start_timer(SIGUSR2, 91000);
  while (handled[0] < 8000 || handled[1] < 8000) tiny();
  timer_delete(first);
  timer_delete(second);
  puts("done");
}
