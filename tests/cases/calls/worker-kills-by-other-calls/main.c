#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

void* worker(void* by_group) {
  if (by_group != NULL) {
    killpg(getpid(), SIGTERM);
  } else {
    sigqueue(getpid(), SIGTERM, (union sigval){0});
  }
  _exit(write(STDOUT_FILENO, "ran on\n", 7));
}

int main(void) {
  for (int way = 0; way < 2; way++) {
    if (fork() == 0) {
      pthread_t thread;
      if (setpgid(0, 0) != 0) _exit(9);
      pthread_create(&thread, NULL, worker, way == 0 ? &way : NULL);
      pause();
    }
    int status;
    wait(&status);
    dprintf(STDOUT_FILENO, "%d\n", status);
  }
}
