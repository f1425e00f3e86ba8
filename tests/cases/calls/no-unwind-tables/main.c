#include <setjmp.h>
#include <stdlib.h>

#define APART __attribute__((noinline))

static jmp_buf back;

static inline __attribute__((always_inline)) void inlined(void) { free(malloc(10)); }
APART void descend(int depth) {
  inlined();
  if (depth == 0) longjmp(back, 1);
  descend(depth - 1);
}
APART void roomy(void) {
  volatile char buffer[4096];
  buffer[0] = 0;
  inlined();
}

int main(void) {
  for (volatile int i = 0; i < 20; i++) {
    if (setjmp(back) == 0) descend(2);
    roomy();
  }
}
