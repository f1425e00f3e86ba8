// Works, forks a worker, starts probes that run without the agent, fails one exec and succeeds in another.
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "../truth.h"

enum { LARGE = 128 << 20 };

APART void before_fork(void) { SPIN(160); }
APART void in_child(void) { SPIN(160); }
APART void after_failed_exec(void) { SPIN(160); }
APART void in_new_image(void) { SPIN(160); }

int probe(void) {
  char line[200];
  SPIN(6);
  for (FILE* status = fopen("/proc/self/status", "r"); fgets(line, sizeof line, status);)
    if (strstr(line, "Pnd:") || strstr(line, "SigBlk:") || strstr(line, "SigIgn:")) fputs(line, stdout);
  return 0;
}

void reap(void) {
  int status;
  CHECK(wait(&status) > 0 && status == 0);
}

int main(int argc, char** argv) {
  if (argc > 1 && strcmp(argv[1], "probe") == 0) return probe();
  if (argc > 1) {
    TELL_CPU("in_new_image", in_new_image());
    return 0;
  }
  TELL_CPU("before_fork", before_fork());
  // With this much mapped, a fork and an exec each spend a good part of a period in the kernel.
  CHECK(mmap(NULL, LARGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0) != MAP_FAILED);
  if (fork() == 0) {
    TELL_CPU("in_child", in_child());
    return 0;
  }
  reap();
  for (int i = 0; i < 16; i++) {
    if (fork() == 0) {
      SPIN(1 + i * 0.25);
      execve(argv[0], (char*[]){argv[0], "probe", NULL}, (char*[]){NULL});
      _exit(127);
    }
    reap();
  }
  CHECK(execl("./missing", "missing", NULL) == -1 && errno == ENOENT);
  TELL_CPU("after_failed_exec", after_failed_exec());
  return execl(argv[0], argv[0], "again", NULL);
}
