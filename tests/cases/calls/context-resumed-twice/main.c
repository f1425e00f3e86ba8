#include <stdio.h>
#include <string.h>
#include <ucontext.h>

static ucontext_t saved, helper;
static char helper_stack[1 << 16];
static volatile int passes;

void go_back(void) { setcontext(&saved); }
void use_stack(void) {
  char bytes[4096];
  memset(bytes, 0x5a, sizeof bytes);
}
void finish(void) { printf("%d passes\n", passes); }

int main(void) {
  getcontext(&helper);
  helper.uc_stack = (stack_t){.ss_sp = helper_stack, .ss_size = sizeof helper_stack};
  makecontext(&helper, go_back, 0);
  swapcontext(&saved, &helper);
  use_stack();
  if (++passes < 5) go_back();
  finish();
}
