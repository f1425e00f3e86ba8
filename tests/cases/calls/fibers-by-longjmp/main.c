#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <ucontext.h>

enum { FIBERS = 3, STACK_BYTES = 1 << 16 };
static jmp_buf scheduler, fibers[FIBERS];

void step(void) {}
void yield_turn(int id) {
  if (_setjmp(fibers[id]) == 0) _longjmp(scheduler, 1);
}
void fiber(int id) {
  for (;;) {
    yield_turn(id);
    step();
  }
}
void spawn(int id) {
  ucontext_t context;
  getcontext(&context);
  context.uc_stack = (stack_t){.ss_sp = malloc(STACK_BYTES), .ss_size = STACK_BYTES};
  makecontext(&context, (void (*)(void))fiber, 1, id);
  if (_setjmp(scheduler) == 0) setcontext(&context);
}
void resume(int id) {
  if (_setjmp(scheduler) == 0) _longjmp(fibers[id], 1);
}
void poll_events(void) {}

int main(void) {
  for (int id = 0; id < FIBERS; id++) spawn(id);
  for (int turn = 0; turn < 60; turn++) {
    resume(turn % FIBERS);
    poll_events();
  }
  puts("done");
}
