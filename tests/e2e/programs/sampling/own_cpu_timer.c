// Its own timer signals this thread at every tick, as the profiler's does.
#include "../truth.h"

static void ignore(int number) { (void)number; }

APART void work(void) { SPIN(300); }

int main(void) {
  signal(SIGPROF, ignore);
  struct sigevent notice = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF};
  notice._sigev_un._tid = gettid();
  const struct itimerspec often = {{0, 100000}, {0, 100000}};
  timer_t timer;
  CHECK(timer_create(CLOCK_THREAD_CPUTIME_ID, &notice, &timer) == 0 && timer_settime(timer, 0, &often, NULL) == 0);
  TELL_CPU("work", work());
}
