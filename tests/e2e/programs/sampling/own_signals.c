// Uses signals in four ways in turn, and must see those that it caused and no others.
#include <sys/signalfd.h>
#include <sys/time.h>

#include "../truth.h"

static volatile sig_atomic_t own, foreign;

APART void under_own_timer(void) { SPIN(200); }
APART void after_reset(void) { SPIN(200); }
APART void behind_signalfd(void) { SPIN(200); }
APART void before_sigwait(void) { SPIN(200); }

void count(int number, siginfo_t* info, void* context) {
  (void)context;
  if (number == SIGPROF && info->si_code == SI_KERNEL)
    own++;
  else
    foreign++;
}

void handle_all(struct sigaction action) {
  for (int number = 1; number <= SIGRTMAX; number++) sigaction(number, &action, NULL);
}

int main(void) {
  struct itimerval timer = {{0, 10000}, {0, 10000}}, off = {0}, old;
  handle_all((struct sigaction){.sa_sigaction = count, .sa_flags = SA_SIGINFO | SA_RESTART});
  CHECK(setitimer(ITIMER_PROF, &timer, &old) == 0 && !timerisset(&old.it_value));
  TELL_CPU("under_own_timer", under_own_timer());
  CHECK(setitimer(ITIMER_PROF, &off, &old) == 0 && old.it_interval.tv_usec == 10000);
  CHECK(own >= 10 && foreign == 0);

  handle_all((struct sigaction){.sa_handler = SIG_DFL});
  TELL_CPU("after_reset", after_reset());

  sigset_t all;
  struct signalfd_siginfo got[4];
  CHECK(sigfillset(&all) == 0 && sigprocmask(SIG_BLOCK, &all, NULL) == 0);
  int signals = signalfd(-1, &all, SFD_NONBLOCK);
  TELL_CPU("behind_signalfd", behind_signalfd());
  CHECK(raise(SIGRTMAX) == 0 && read(signals, got, sizeof got) == sizeof *got && (int)got->ssi_signo == SIGRTMAX);

  int number;
  CHECK(kill(getpid(), SIGPROF) == 0);
  TELL_CPU("before_sigwait", before_sigwait());
  CHECK(sigwait(&all, &number) == 0 && number == SIGPROF);
  CHECK(sigtimedwait(&all, NULL, &(struct timespec){0, 20000000}) == -1 && errno == EAGAIN);
}
