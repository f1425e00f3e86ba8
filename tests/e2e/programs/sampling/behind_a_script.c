// Busy enough to be reported unasked.
#include "../truth.h"

APART void crunch(void) { SPIN(260); }

int main(void) { TELL_CPU("crunch", crunch()); }
