#include <jemalloc/jemalloc.h>

void consume(void* block) { dallocx(block, 0); }
