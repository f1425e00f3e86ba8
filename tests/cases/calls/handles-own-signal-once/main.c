#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

volatile sig_atomic_t stop;

void on_signal(int number) {
  signal(number, SIG_DFL);
  stop++;
}

void* worker(void* unused) {
  while (stop < 2) usleep(1000);
  return NULL;
}

int main(void) {
  signal(SIGTERM, on_signal);
  sigaction(SIGHUP, &(struct sigaction){.sa_handler = on_signal, .sa_flags = SA_RESETHAND}, NULL);
  pthread_t thread;
  pthread_create(&thread, NULL, worker, NULL);
  kill(getpid(), SIGTERM);
  kill(getpid(), SIGHUP);
  pthread_join(thread, NULL);
  puts("clean shutdown");
}
