// Exceptions pass through hot, tiny functions, before and after these lose their hooks.
#include <cstdio>

unsigned destroyed = 0;

struct Guard {
  ~Guard() { ++destroyed; }
};

[[gnu::noinline]] int check(int turn) {
  const Guard guard;
  if (turn % 1000 == 999) throw turn;
  return turn;
}

[[gnu::noinline]] int parse(int turn) { return check(turn) + 1; }
[[gnu::noinline]] void recover() { asm volatile(""); }

[[gnu::noinline]] unsigned request() {
  unsigned sum = 0;
  for (int turn = 0; turn < 5000; ++turn) {
    try {
      sum += parse(turn);
    } catch (int) {
      recover();
    }
  }
  return sum;
}

int main() {
  unsigned sum = 0;
  for (int turn = 0; turn < 200; ++turn) sum += request();
  std::printf("%u %u\n", sum, destroyed);
}
