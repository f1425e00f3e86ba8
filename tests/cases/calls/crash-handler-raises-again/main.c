#include <signal.h>
#include <unistd.h>

static int* volatile nowhere;

void log_crash(void) { write(STDERR_FILENO, "crashed\n", 8); }
void handler(int number) {
  log_crash();
  signal(number, SIG_DFL);
}
void fault(void) { *nowhere = 1; }

int main(void) {
  signal(SIGSEGV, handler);
  fault();
}
