// Looks for other allocators, as folly, Redis and Rust programs do.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

__attribute__((weak)) void mallocx(void), sdallocx(void), nallocx(void), tc_malloc(void), mi_malloc(void);

int main(void) {
  printf("%d %d %d %d %d\n", !mallocx, !sdallocx, !nallocx, !tc_malloc, !mi_malloc);
  const char* names[] = {"mallocx", "sdallocx", "nallocx", "tc_malloc", "mi_malloc"};
  for (int i = 0; i < 5; i++) printf("%d\n", !dlsym(RTLD_DEFAULT, names[i]));
}
