// Like any traditional daemon it clears its umask, and then forks.
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

void serve(void) {}

int main(void) {
  umask(0);
  if (fork() == 0)
    serve();
  else
    wait(NULL);
}
