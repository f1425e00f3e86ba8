#include "../truth.h"

int plugin_run(void) {
  SPIN(0.2);
  return 7;
}
