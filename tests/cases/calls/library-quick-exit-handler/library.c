#include <stdlib.h>
#include <unistd.h>

void say_goodbye(void) { write(STDOUT_FILENO, "goodbye\n", 8); }
__attribute__((constructor)) void start_library(void) { at_quick_exit(say_goodbye); }
void use_library(void) {}
