// Loads a plugin into two namespaces in turn. It starts a thread and allocates, with a libc of its own.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>

int main(void) {
  for (int round = 0; round < 2; round++) {
    void* plugin = dlmopen(LM_ID_NEWLM, "plugin.so", round == 0 ? RTLD_LAZY : RTLD_NOW);
    printf("%d\n", ((int (*)(void))dlsym(plugin, "plugin_run"))());
  }
}
