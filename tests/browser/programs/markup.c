// Uses its argument as every kind of name that a program can choose.
#include <hperf/probe.h>
#include <stdlib.h>
#include <unistd.h>

static void* volatile block;

static void leak(void) {
  block = malloc(4096);  // </script><img src=x onerror=alert(1)>
}

int main(int argc, char** argv) {
  const char* name = argv[argc - 1];
  HPERF_LABELLED_SCOPE(name, name);
  hperf_tick_end(hperf_tick_start(name));
  leak();
  usleep(20000);
  return 0;
}
