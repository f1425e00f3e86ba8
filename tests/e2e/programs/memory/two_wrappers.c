// Two functions share all allocations evenly, for three callers.
#include "ways.h"

void* volatile block;

APART void obtain(void) { free(block = malloc(100)), block = NULL; }
APART void obtain_cleared(void) { free(block = calloc(1, 100)), block = NULL; }

#define USER(name, rounds)                                         \
  APART void name(void) {                                          \
    for (int i = 0; i < (rounds); i++) obtain(), obtain_cleared(); \
  }

USER(parse, 10)
USER(draw, 20)
USER(mix, 30)

int main(void) { parse(), draw(), mix(); }
