// Parses ten times, and then does what its argument says.
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

void* volatile kept;

void parse(void) { free(malloc(64)); }
void copy_path(void) { free(malloc(64)); }
__attribute__((noinline)) void tiny(void) { kept = NULL; }
__attribute__((noinline, no_instrument_function)) void unhooked(void) { kept = NULL; }

void* parse_apart(void* unused) {
  parse();
  return unused;
}

void leak_and_die(void) {
  kept = malloc(100);
  raise(SIGKILL);
}

int main(int argc, char** argv) {
  const char* task = argc > 1 ? argv[1] : "";
  setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
  for (int round = 0; round < 10; ++round) parse();
  unhooked();
  for (int round = 0; strcmp(task, "copy") == 0 && round < 50; ++round) copy_path();
  for (int round = strcmp(task, "tiny") == 0 ? 3000000 : 0; round > 0; --round) tiny();
  if (strcmp(task, "abort") == 0) abort();
  if (strcmp(task, "terminate") == 0) raise(SIGTERM);
  if (strcmp(task, "killed") == 0 || (strcmp(task, "killed-child") == 0 && fork() == 0)) leak_and_die();
  pthread_t thread;
  if (strcmp(task, "thread") == 0 && pthread_create(&thread, NULL, parse_apart, NULL) == 0) pthread_join(thread, NULL);
  wait(NULL);
}
