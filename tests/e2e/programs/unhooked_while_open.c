// `dispatch` is hot and tiny, so it loses its hooks. By then its first call, which holds the whole run, is still open.
#include <unistd.h>

#define NOINLINE __attribute__((noinline))

enum { kRequests = 20, kStepsPerRequest = 20000 };
volatile int sink;

NOINLINE void dispatch(void handler(void)) {
  handler();
  sink = 0;
}

NOINLINE void step(void) { sink = 1; }

NOINLINE void request(void) {
  for (int count = 0; count < kStepsPerRequest; count++) dispatch(step);
  usleep(2000);
}

NOINLINE void serve(void) {
  for (int count = 0; count < kRequests; count++) request();
}

int main(void) {
  dispatch(serve);
  return 0;
}
