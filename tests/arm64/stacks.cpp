// The parts of the agent that depend on the processor: clock, unwinder, stack repair and signal frames.
#include <ucontext.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <cstdlib>

#define INSTRUMENTED [[gnu::noinline]] void
#define PLAIN [[gnu::noinline, gnu::no_instrument_function]] void

void* volatile block;
std::jmp_buf target;
ucontext_t host, fiber;

PLAIN plain_inner() { block = std::malloc(1234); }

PLAIN plain_outer() {
  volatile char frame[5000];
  frame[0] = 0;
  plain_inner();
  frame[1] = frame[0];
}

PLAIN plain_handler(int) { block = std::malloc(4321); }

// A frame whose size is known only at run time.
PLAIN plain_raise(int size) {
  block = __builtin_alloca(size);
  std::signal(SIGUSR2, plain_handler);
  std::raise(SIGUSR2);
  block = nullptr;
}

INSTRUMENTED allocate() { plain_outer(); }
INSTRUMENTED nap() { usleep(50'000); }
INSTRUMENTED after() { asm volatile(""); }
INSTRUMENTED jump() { std::longjmp(target, 1); }
INSTRUMENTED before_jump() { jump(); }
INSTRUMENTED fail() { throw 1; }
INSTRUMENTED handle(int) { after(); }
INSTRUMENTED crash() { *static_cast<volatile int*>(nullptr) = 0; }

INSTRUMENTED large_frame() {
  volatile char frame[5000];
  frame[0] = 0;
  frame[1] = frame[0];
}

INSTRUMENTED jumping() {
  if (setjmp(target) == 0) before_jump();
  large_frame();
}

INSTRUMENTED catching() {
  try {
    fail();
  } catch (int) {
    after();
  }
}

INSTRUMENTED signalling(int size) {
  plain_raise(size);
  std::signal(SIGUSR1, handle);
  std::raise(SIGUSR1);
}

INSTRUMENTED task() {
  swapcontext(&fiber, &host);
  large_frame();
}

INSTRUMENTED switching() {
  alignas(16) static char stack[1 << 16];
  getcontext(&fiber);
  fiber.uc_stack = {stack, 0, sizeof stack};
  fiber.uc_link = &host;
  makecontext(&fiber, task, 0);
  swapcontext(&host, &fiber);
  after();
  swapcontext(&host, &fiber);
}

int main(int argc, char**) {
  allocate();
  nap();
  jumping();
  catching();
  switching();
  signalling(argc);
  if (argc > 1) crash();
}
