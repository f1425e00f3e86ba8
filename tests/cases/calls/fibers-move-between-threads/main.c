#include <pthread.h>
#include <stdio.h>
#include <ucontext.h>

static ucontext_t fiber, host;
static char fiber_stack[1 << 16];

void step(void) {}
void yield_turn(void) { swapcontext(&fiber, &host); }
void task(void) {
  for (int i = 0; i < 10; i++) {
    step();
    yield_turn();
  }
}
void after(void) {}
void* run_once(void* unused) {
  swapcontext(&host, &fiber);
  after();
  return unused;
}

int main(void) {
  getcontext(&fiber);
  fiber.uc_stack = (stack_t){.ss_sp = fiber_stack, .ss_size = sizeof fiber_stack};
  fiber.uc_link = &host;
  makecontext(&fiber, task, 0);
  for (int i = 0; i < 11; i++) {
    pthread_t thread;
    pthread_create(&thread, NULL, run_once, NULL);
    pthread_join(thread, NULL);
  }
  puts("done");
}
