// Instrumented. Two of its functions spend their time in the same library function, which is not.
#include "../truth.h"

void crunch(int ms);

APART void encode(void) { crunch(30); }
APART void verify(void) { crunch(12); }
APART void tally(void) { SPIN(15); }

int main(void) {
  for (int round = 0; round < 10; round++) {
    TELL_CPU("encode", encode());
    TELL_CPU("verify", verify());
    TELL_CPU("tally", tally());
  }
}
