// Frees its blocks through a weak reference, through dlsym, and through a plugin that it loads later.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>

__attribute__((weak)) void dallocx(void* block, int flags);

void* make(void) { return malloc(100); }

int main(void) {
  void (*looked_up)(void*, size_t, int) = dlsym(RTLD_DEFAULT, "sdallocx");
  void (*consume)(void*) = dlsym(dlopen("./plugin.so", RTLD_LAZY), "consume");
  if (!dallocx || !looked_up || !consume) abort();
  dallocx(make(), 0);
  looked_up(make(), 100, 0);
  consume(make());
}
