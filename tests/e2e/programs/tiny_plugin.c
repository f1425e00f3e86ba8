// A plugin for tiny_calls.c. Build it with a name for STEP and a number for TURNS.
#ifndef TURNS
#define TURNS 1
#endif

__attribute__((noinline)) unsigned STEP(unsigned x) { return x * 3 + 1; }

unsigned work(unsigned x) {
  for (int i = 0; i < TURNS; i++) x = STEP(x);
  return x;
}
