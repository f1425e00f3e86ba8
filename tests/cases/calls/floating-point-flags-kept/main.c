#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

void tiny(void) { free(malloc(100)); }
void nap(void) { usleep(20000); }

int main(void) {
  feclearexcept(FE_ALL_EXCEPT);
  for (int turn = 0; turn < 3; turn++) {
    for (int call = 0; call < 1000; call++) tiny();
    nap();
  }
  printf("%d\n", fetestexcept(FE_ALL_EXCEPT));
}
