// A fork server whose workers each end by SIGKILL.
#include <signal.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

void serve(void) {}

int main(int argc, char** argv) {
  for (int worker = 0; worker < atoi(argv[1]); worker++) {
    if (fork() == 0) {
      serve();
      raise(SIGKILL);
    }
    wait(NULL);
  }
}
