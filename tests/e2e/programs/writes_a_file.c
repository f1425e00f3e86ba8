// Makes many calls and has a child do so, and then needs most of the disk. Usage: writes_a_file PATH BYTES
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void step(void) { free(malloc(10)); }

int main(int count, char** arguments) {
  const int is_child = fork() == 0;
  for (int done = 0; done < (is_child ? 5000 : 100); done++) step();
  if (is_child) return 0;
  wait(NULL);
  const size_t size = atol(arguments[2]);
  FILE* file = fopen(arguments[1], "w");
  const int failed = fwrite(calloc(1, size), 1, size, file) != size || fclose(file) != 0;
  return unlink(arguments[1]) != 0 || failed;
}
