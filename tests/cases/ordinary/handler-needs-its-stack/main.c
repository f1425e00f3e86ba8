// An SA_ONSTACK handler, with no alternate stack, has the thread's whole stack. Its changes to the context count.
#define _GNU_SOURCE
#include <execinfo.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>

static volatile double kept = 1.5;

void handler(int number, siginfo_t* info, void* context) {
  volatile char room[2 << 20];
  for (size_t at = sizeof room; at > 0; at -= 1024) room[at - 1] = 1;
  void* frames[32];
  printf("%d %d, sees its caller: %d\n", number, info->si_signo, backtrace(frames, 32) > 4);
  sigaddset(&((ucontext_t*)context)->uc_sigmask, SIGUSR2);
}

void* work(void* unused) {
  const double before = kept * 3;
  raise(SIGUSR1);
  sigset_t mask;
  pthread_sigmask(SIG_BLOCK, NULL, &mask);
  printf("%g %d\n", before, sigismember(&mask, SIGUSR2));
  return unused;
}

int main(void) {
  sigaction(SIGUSR1, &(struct sigaction){.sa_sigaction = handler, .sa_flags = SA_ONSTACK | SA_SIGINFO}, NULL);
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 4 << 20);
  pthread_t thread;
  pthread_create(&thread, &attributes, work, NULL);
  pthread_join(thread, NULL);
  work(NULL);
}
