// Three functions share the CPU about 6 : 3 : 1, and a fourth only sleeps.
#include "../truth.h"

APART void parse(void) { SPIN(60); }
APART void solve(void) { SPIN(30); }
APART void print(void) { SPIN(10); }
APART void rest(void) { CHECK(usleep(20000) == 0); }

int main(int argc, char** argv) {
  void* volatile block = malloc(64);  // Gives main a row even with no samples.
  for (int round = atoi(argv[argc - 1]); round > 0; round--) {
    TELL_CPU("parse", parse());
    TELL_CPU("solve", solve());
    TELL_CPU("print", print());
    rest();
  }
  free(block);
}
