// A server has used up its descriptors when it forks two workers. Each worker closes them and serves.
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { DESCRIPTORS = 64 };
void* kept;

void serve(void) { kept = malloc(100); }

int main(void) {
  struct rlimit limit;
  getrlimit(RLIMIT_NOFILE, &limit);
  limit.rlim_cur = DESCRIPTORS;
  setrlimit(RLIMIT_NOFILE, &limit);
  while (dup(STDIN_FILENO) >= 0) continue;
  for (int worker = 0; worker < 2; worker++) {
    if (fork() != 0) continue;
    for (int descriptor = 3; descriptor < DESCRIPTORS; descriptor++) close(descriptor);
    for (int request = 0; request < 5; request++) serve();
    return 0;
  }
  while (wait(NULL) > 0) continue;
}
