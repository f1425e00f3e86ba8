// Blocks the signals of faults in every usual way, and finds them blocked wherever a mask is read, saved or inherited.
#define _GNU_SOURCE
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static sigjmp_buf back;
static int* volatile nowhere;

void* show(void* when) {
  sigset_t mask, pending;
  sigprocmask(SIG_BLOCK, NULL, &mask);
  sigpending(&pending);
  printf("%s: %d %d %d\n", (char*)when, sigismember(&mask, SIGSEGV), sigismember(&mask, SIGBUS),
         sigismember(&pending, SIGSEGV));
  fflush(stdout);
  return NULL;
}

void recover(int number) {
  show("in the handler");
  siglongjmp(back, 1);
}

int main(int count, char** arguments) {
  if (count > 1) return show("after exec") != NULL;
  sigset_t all, before, one;
  sigfillset(&all);
  sigemptyset(&one);
  sigaddset(&one, SIGSEGV);
  struct sigaction action = {.sa_handler = recover, .sa_mask = all};
  sigaction(SIGSEGV, &action, NULL);
  sigaction(SIGSEGV, NULL, &action);
  printf("action: %d %d\n", sigismember(&action.sa_mask, SIGBUS), (action.sa_flags & SA_NODEFER) != 0);
  for (int round = 0; round < 2; round++) {
    if (sigsetjmp(back, 1) == 0) *nowhere = 1;
    show("after the jump");
  }

  sigprocmask(SIG_BLOCK, &all, &before);
  if (sigsetjmp(back, 1) == 0) {
    sigprocmask(SIG_SETMASK, &before, NULL);
    siglongjmp(back, 1);
  }
  show("restored by a jump");
  pthread_t thread;
  pthread_create(&thread, NULL, show, "in a new thread");
  pthread_join(thread, NULL);
  kill(getpid(), SIGSEGV);
  show("sent");
  printf("taken: %d\n", sigwaitinfo(&one, NULL));
  fflush(stdout);
  if (system("grep SigBlk /proc/self/status") != 0) return 1;
  return execl(arguments[0], arguments[0], "again", NULL);
}
