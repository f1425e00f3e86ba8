// A supervisor starts its worker with a short list of variables, among them the preload.
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void work(void) { puts("working"); }

void supervise(char* program) {
  char preload[4200];
  snprintf(preload, sizeof preload, "LD_PRELOAD=%s", getenv("LD_PRELOAD") ?: "");
  if (fork() == 0) {
    execve(program, (char*[]){program, "worker", NULL}, (char*[]){"LANG=C", preload, NULL});
    _exit(127);
  }
  wait(NULL);
}

int main(int argc, char** argv) {
  if (argc > 1)
    work();
  else
    supervise(argv[0]);
}
