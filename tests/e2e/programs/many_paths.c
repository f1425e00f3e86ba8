// Usage: many_paths LEVELS [DEPTH]. Calls leaf on 2^LEVELS paths, and then recurses DEPTH calls deep.
#include <stdio.h>
#include <stdlib.h>

void leaf(void) { free(malloc(10)); }
void branch(int levels);
void left(int levels) { branch(levels); }
void right(int levels) { branch(levels); }
void branch(int levels) {
  if (levels == 0) return leaf();
  left(levels - 1);
  right(levels - 1);
}

int descend(int depth) { return depth > 0 ? descend(depth - 1) + 1 : 0; }

int main(int count, char** arguments) {
  branch(atoi(arguments[1]));
  printf("%d\n", descend(count > 2 ? atoi(arguments[2]) : 0));
  return 3;
}
