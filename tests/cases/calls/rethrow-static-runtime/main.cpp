#include <cstdio>

#define APART __attribute__((noinline))

APART void release() {}
struct Guard {
  APART ~Guard() { release(); }
};

APART void fail(int depth) {
  if (depth == 0) throw depth;
  fail(depth - 1);
}
APART void guarded() {
  const Guard guard;
  fail(3);
}
APART void note() {}
APART void pass_on() {
  try {
    guarded();
  } catch (int) {
    note();
    throw;
  }
}
APART void roomy() {
  volatile char buffer[8192];
  buffer[0] = 0;
}

int main() {
  for (int i = 0; i < 50; i++) {
    try {
      pass_on();
    } catch (int) {
      roomy();
    }
  }
  std::puts("done");
}
