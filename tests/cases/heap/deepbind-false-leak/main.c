// Hands 100 blocks to a plugin that prefers its own symbols, and leaks one other block.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>

void* kept;

char* make_request(void) { return malloc(1000); }
void leak(void) { kept = malloc(50); }

int main(void) {
  void* plugin = dlopen("plugin.so", RTLD_NOW | RTLD_DEEPBIND);
  if (!plugin) return 1;
  void (*consume)(char*) = dlsym(plugin, "consume");
  char* requests[100];
  for (int index = 0; index < 100; index++) requests[index] = make_request();
  for (int index = 0; index < 100; index++) consume(requests[index]);
  leak();
}
