// Starts /bin/true as Go does: by system calls, with the environment that the kernel gave to main.
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char** argv, char** envp) {
  const long child = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
  if (child == 0) _exit((int)syscall(SYS_execve, "/bin/true", argv, envp));
  int status = 0;
  return argc != 1 || waitpid((pid_t)child, &status, 0) != child || status != 0;
}
