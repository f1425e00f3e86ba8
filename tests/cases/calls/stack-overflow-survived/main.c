#include <setjmp.h>
#include <signal.h>
#include <stdio.h>

static sigjmp_buf recovery;
static volatile int forever = 1;
static char handler_stack[1 << 16];

void handler(int number) { siglongjmp(recovery, 1); }
int descend(int depth) {
  volatile char padding[400] = {1};
  return forever ? descend(depth + 1) + padding[0] : 0;
}
void recovered(void) {}

int main(void) {
  const stack_t stack = {.ss_sp = handler_stack, .ss_size = sizeof handler_stack};
  const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
  sigaltstack(&stack, NULL);
  sigaction(SIGSEGV, &action, NULL);
  for (volatile int i = 0; i < 3; i++) {
    if (sigsetjmp(recovery, 1) == 0) descend(0);
    recovered();
  }
  puts("done");
}
