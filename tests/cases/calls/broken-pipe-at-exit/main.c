#include <stdio.h>
#include <unistd.h>

void greet(void) { puts("nobody reads this"); }

int main(void) {
  int ends[2];
  if (pipe(ends) != 0) return 1;
  dup2(ends[1], STDOUT_FILENO);
  close(ends[0]);
  greet();
}
