#include <dirent.h>
#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int entries_of(const char* path) {
  DIR* folder = opendir(path);
  int count = 0;
  while (readdir(folder) != NULL) count++;
  closedir(folder);
  return count;
}
void look_around(void) {
  sigset_t pending;
  sigpending(&pending);
  const int no_child = waitpid(-1, NULL, WNOHANG | __WALL) < 0 && errno == ECHILD;
  printf("%d %d %d %d\n", entries_of("/proc/self/fd"), entries_of("/proc/self/task"), no_child,
         sigismember(&pending, SIGCHLD));
}

int main(void) {
  sigset_t all;
  sigfillset(&all);
  sigprocmask(SIG_BLOCK, &all, NULL);
  look_around();
  execl("./main.c", "main.c", NULL);
  look_around();
}
