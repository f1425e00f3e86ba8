// One call on a fiber naps four times, and the fiber is paused for much longer in between.
#include <ucontext.h>
#include <unistd.h>

static ucontext_t host, fiber;
static char fiber_stack[1 << 16];

void job(void) {
  for (int turn = 0; turn < 4; turn++) {
    usleep(10000);
    swapcontext(&fiber, &host);
  }
}

int main(void) {
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = fiber_stack, .ss_size = sizeof fiber_stack};
  fiber.uc_link = &host;
  makecontext(&fiber, job, 0);
  for (int turn = 0; turn < 5; turn++) {
    swapcontext(&host, &fiber);
    usleep(50000);
  }
}
