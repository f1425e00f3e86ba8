#include <stdio.h>
#include <stdlib.h>

void grow(void) {
  int* numbers = reallocarray(NULL, 10, sizeof *numbers);
  numbers = reallocarray(numbers, 100, sizeof *numbers);
  printf("%d\n", reallocarray(numbers, (size_t)-1 / (size_t)(rand() % 1 + 2), 16) == NULL);
}

int main(void) {
  puts("start");
  grow();
}
