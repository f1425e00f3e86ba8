// The two hot functions are static, and lie right behind an exported one that never runs.
#include "../truth.h"

int codec_version(void) { return 3; }

APART static void transform(void) {
  SPIN(160);
  SPIN(160);
}

APART static void quantise(void) { SPIN(160); }

void codec_run(void) {
  TELL_CPU("transform", transform());
  TELL_CPU("quantise", quantise());
}
