#include <cstdio>

#define APART __attribute__((noinline))
#define INLINED inline __attribute__((always_inline))

APART void fail() { throw 1; }
INLINED void inner() { fail(); }
INLINED void outer() { inner(); }
APART void after() {}
INLINED void catcher() {
  try {
    outer();
  } catch (int) {
    after();
  }
}
APART void attempt() {
  try {
    outer();
  } catch (int) {
    after();
  }
  catcher();
}

struct Guard {
  APART ~Guard() {}
};
INLINED void guarded() {
  const Guard guard;
  inner();
}
INLINED void picky() {
  try {
    inner();
  } catch (const char*) {
    after();
  }
}
APART void nested() {
  try {
    catcher();
    guarded();
  } catch (int) {
    after();
  }
  try {
    picky();
  } catch (int) {
    after();
  }
}

int main() {
  for (int i = 0; i < 20; i++) attempt();
  for (int i = 0; i < 20; i++) nested();
  std::puts("done");
}
