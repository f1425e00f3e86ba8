// A library with hidden code, calls through its PLT, a part that gcc moves away, and an inlined function.
void fail(int number) __attribute__((cold));
int outside(int number);

static inline __attribute__((always_inline)) int tripled(int number) { return 3 * outside(number); }  // inlined

int exported(int number) { return outside(number) + 1; }

static __attribute__((noinline)) int hidden(int number) {
  if (number < 0) {
    fail(number);
    return outside(0) + 5;
  }
  return tripled(number) + 1;  // calls inlined
}

int entry(int number) { return hidden(number) + hidden(number + 1); }
