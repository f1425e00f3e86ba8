#include "../truth.h"

void crunch(int ms) { SPIN(ms); }
