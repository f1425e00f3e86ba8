// Two paths to one allocation that differ only far out, and one function that allocates for many.
#include "ways.h"

void* volatile block;

APART void obtain(void) { free(block = malloc(100)); }

APART void descend(int levels) {
  levels == 0 ? obtain() : descend(levels - 1);
  block = NULL;
}

APART void load_scene(void) { descend(20), descend(400); }
APART void load_sounds(void) { descend(20), block = NULL; }
APART void draw(void) { obtain(), block = NULL; }
APART void mix(void) { obtain(), block = NULL; }

int main(void) {
  load_scene();
  load_sounds();
  for (int i = 0; i < 10; i++) draw(), mix();
}
