#include <pthread.h>
#include <signal.h>
#include <stdlib.h>

enum { STACK_BYTES = 1 << 16 };

void note(void) {}
void handler(int number) { note(); }
void after(void) {}
void work(void) {
  raise(SIGUSR1);
  after();
}

void* use_stack(void* memory) {
  const stack_t stack = {.ss_sp = memory, .ss_size = STACK_BYTES}, none = {.ss_flags = SS_DISABLE};
  sigaltstack(&stack, NULL);
  for (int i = 0; i < 10; i++) work();
  sigaltstack(&none, NULL);
  return NULL;
}

int main(void) {
  const struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
  sigaction(SIGUSR1, &action, NULL);
  char on_main_stack[STACK_BYTES];
  use_stack(on_main_stack);
  use_stack(malloc(STACK_BYTES));
  pthread_t thread;
  pthread_create(&thread, NULL, use_stack, on_main_stack);
  pthread_join(thread, NULL);
}
