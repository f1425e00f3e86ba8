#include <alloca.h>
#include <setjmp.h>

#define APART __attribute__((noinline))

static jmp_buf back;

APART void leaf(volatile char* bytes) { bytes[0] = 1; }
APART void growing(int size) {
  for (int i = 1; i <= 3; i++) leaf(alloca(size * i));
}
APART void aligned(int size) {
  _Alignas(256) char bytes[256];
  char more[size];
  leaf(bytes);
  leaf(more);
}
APART void wide(int a, int b, int c, int d, int e, int f, int g, int h, int i) {
  char byte;
  leaf(&byte);
}
APART void jump(int size) {
  leaf(alloca(size));
  longjmp(back, 1);
}
APART void run(int size) {
  leaf(alloca(size));
  if (setjmp(back) == 0) jump(size);
  wide(1, 2, 3, 4, 5, 6, 7, 8, size);
  growing(size);
  aligned(size);
}

int main(void) {
  for (int i = 1; i <= 100; i++) run(i * 37 % 1000 + 1);
}
