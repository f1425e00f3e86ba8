#define _GNU_SOURCE
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static char child_stack[1 << 18];

void tick(void) {}
int child(void* unused) {
  for (int i = 0; i < 10; i++) tick();
  _exit(5);
}
void reap(long id) {
  int status = 0;
  waitpid(id, &status, 0);
  printf("%d\n", WEXITSTATUS(status));
}

int main(void) {
  long id = _Fork();
  if (id == 0) child(NULL);
  reap(id);
  id = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
  if (id == 0) child(NULL);
  reap(id);
  reap(clone(child, child_stack + sizeof child_stack, SIGCHLD, NULL));
}
