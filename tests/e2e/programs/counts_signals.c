// Says of each SIGUSR1, SIGTERM and SIGRTMIN that it came, and ends at SIGRTMAX. With an argument it leads a new group.
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char** argv) {
  (void)argv;
  sigset_t signals;
  sigfillset(&signals);
  sigprocmask(SIG_BLOCK, &signals, NULL);
  if (argc > 1) setpgid(0, 0);
  dprintf(STDOUT_FILENO, "%d\n", getpid());
  for (int number = 0; sigwait(&signals, &number) == 0 && number != SIGRTMAX;) dprintf(STDOUT_FILENO, "%d\n", number);
}
