#include <errno.h>
#include <stdio.h>
#include <unistd.h>

void tick(void) {}
void try_exec(int (*exec)(const char*, char* const*), const char* program) {
  char* const arguments[] = {"tool", NULL};
  exec(program, arguments);
  printf("%d\n", errno);
  tick();
}

int main(void) {
  try_exec(execv, "./no-such-tool");
  try_exec(execv, "./main.c");
  try_exec(execvp, "no-such-tool");
  try_exec(execvp, "/");
  tick();
}
