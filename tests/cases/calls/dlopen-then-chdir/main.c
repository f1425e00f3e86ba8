#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

int main(void) {
  int (*answer)(void) = (int (*)(void))dlsym(dlopen("./plugin.so", RTLD_NOW), "answer");
  if (chdir("/") != 0) return 1;
  printf("%d\n", answer());
}
