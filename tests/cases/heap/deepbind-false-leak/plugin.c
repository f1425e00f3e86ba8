// A prebuilt plugin that frees the requests it is given.
#include <stdlib.h>

void consume(char* request) { free(request); }

void* state;

// It runs before dlopen returns.
__attribute__((constructor)) void set_up(void) { state = malloc(70); }
