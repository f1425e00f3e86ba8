// Two fibers that switch stacks in their own assembly. Once resumed, one sleeps 100 ms and the other leaks a block.
#include <stdlib.h>
#include <unistd.h>

void switch_stacks(void** from, void* to);
__asm__(
    ".text\nswitch_stacks:\n"
    "push %rbp; push %rbx; push %r12; push %r13; push %r14; push %r15\n"
    "mov %rsp, (%rdi); mov %rsi, %rsp\n"
    "pop %r15; pop %r14; pop %r13; pop %r12; pop %rbx; pop %rbp; ret\n");

enum { kStackWords = 1 << 14, kSavedRegisters = 6 };
static void *scheduler, *fibers[2];
static int current;
void* volatile kept;

void yield(void) { switch_stacks(&fibers[current], scheduler); }
void step(void) {}

void sleep_later(void) {
  yield();
  step();
  usleep(100000);
}

void leak_later(void) {
  yield();
  kept = malloc(1234);
  step();
}

void run_fiber(void) {
  current == 0 ? sleep_later() : leak_later();
  yield();
}

void schedule(int fiber) { switch_stacks(&scheduler, fibers[current = fiber]); }

int main(void) {
  for (int fiber = 0; fiber < 2; fiber++) {
    void** stack = (void**)calloc(kStackWords, sizeof(void*));
    void** top = stack + kStackWords - 2;
    *top = run_fiber;
    fibers[fiber] = top - kSavedRegisters;
  }
  for (int turn = 0; turn < 4; turn++) schedule(turn % 2);
}
