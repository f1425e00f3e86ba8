// Finds its arguments and the aux vector from the environment, as start-up code and language runtimes do.
#include <elf.h>
#include <stdio.h>
#include <string.h>
#include <sys/auxv.h>

extern char** environ;

unsigned long page_size_behind(char** variable) {
  while (*variable != NULL) variable++;
  for (const Elf64_auxv_t* entry = (const Elf64_auxv_t*)(variable + 1); entry->a_type != AT_NULL; entry++) {
    if (entry->a_type == AT_PAGESZ) return entry->a_un.a_val;
  }
  return 0;
}

int strings_are_end_to_end(char** variable) {
  while (variable[1] != NULL && variable[1] == variable[0] + strlen(variable[0]) + 1) variable++;
  return variable[1] == NULL;
}

int main(int count, char** arguments, char** variables) {
  printf("%d %d %d\n", page_size_behind(variables) == getauxval(AT_PAGESZ), environ == arguments + count + 1,
         strings_are_end_to_end(environ));
}
