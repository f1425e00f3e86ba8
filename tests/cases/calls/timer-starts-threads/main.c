#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <time.h>

sem_t ticks;

void tick(union sigval unused) { sem_post(&ticks); }

int main(void) {
  sem_init(&ticks, 0, 0);
  timer_t timer;
  struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = tick};
  const struct itimerspec often = {{0, 200000}, {0, 200000}};
  timer_create(CLOCK_MONOTONIC, &event, &timer);
  timer_settime(timer, 0, &often, NULL);
  for (int i = 0; i < 50; i++) sem_wait(&ticks);
  timer_delete(timer);
  puts("done");
}
