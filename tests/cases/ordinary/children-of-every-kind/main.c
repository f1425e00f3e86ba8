// Starts itself in each of libc's ways, and finds its environment as it was.
#define _GNU_SOURCE
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

void work(void) {}

int main(int count, char** arguments) {
  if (count > 1) return work(), 0;
  char** const before = environ;
  char* again[] = {arguments[0], "again", NULL};
  wordexp_t words;
  int failures = system("./app again") + pclose(popen("./app again", "r")) + wordexp("$(./app again)", &words, 0);
  failures += posix_spawn(NULL, again[0], NULL, NULL, again, environ) +
              posix_spawnp(NULL, again[0], NULL, NULL, again, environ);
  if (vfork() == 0) _exit(execv(again[0], again));
  for (int status; wait(&status) > 0;) failures += status;
  printf("%d %d %d\n", failures, environ == before, getenv("HPERF_RUN") == NULL);
}
