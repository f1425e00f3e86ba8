#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

void handler(int number) { write(STDERR_FILENO, "aborting\n", 9); }
void fail(void) { abort(); }

int main(void) {
  signal(SIGABRT, handler);
  fail();
}
