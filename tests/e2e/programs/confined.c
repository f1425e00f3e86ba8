// Locks itself in as the first argument says, and then goes on working.
#define _GNU_SOURCE
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { NOBODY = 65534, CANNOT = 77 };

void leaf(void) { free(malloc(10)); }
// Its many paths make the recording grow.
void branch(int depth);
void left(int depth) { branch(depth); }
void right(int depth) { branch(depth); }
void branch(int depth) {
  if (depth == 0) return leaf();
  left(depth - 1);
  right(depth - 1);
}

#define ALLOW(call) BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_##call, 0, 1), BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)
#define FORBID(call) BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_##call, 0, 1), BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS)
#define LOAD_CALL BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr))

static struct sock_filter allow_list[] = {LOAD_CALL, ALLOW(write), ALLOW(exit_group),
                                          BPF_STMT(BPF_RET, SECCOMP_RET_KILL_PROCESS)};
static struct sock_filter no_exec[] = {LOAD_CALL, FORBID(execve), FORBID(execveat),
                                       BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
static const struct sock_fprog allow_list_filter = {sizeof allow_list / sizeof *allow_list, allow_list};
static const struct sock_fprog no_exec_filter = {sizeof no_exec / sizeof *no_exec, no_exec};

// The parent waits, and ends as its child did.
int become_init(void) {
  if (unshare(CLONE_NEWPID) != 0) return -1;
  const pid_t child = fork();
  int status = 0;
  if (child > 0 && waitpid(child, &status, 0) == child) exit(WIFEXITED(status) ? WEXITSTATUS(status) : 99);
  return kill(1, SIGTERM);  // which an init process does not get
}

int confine(const char* way) {
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  if (strcmp(way, "setuid") == 0) return setuid(NOBODY);
  if (strcmp(way, "chroot") == 0) return chroot("jail");
  if (strcmp(way, "init") == 0) return become_init();
  if (strcmp(way, "allow-list") == 0) return prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &allow_list_filter);
  if (strcmp(way, "strict") == 0) return prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT);
  return (int)syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_TSYNC, &no_exec_filter);
}

void* in_thread(void* unused) {
  leaf();
  return unused;
}

int main(int count, char** arguments) {
  leaf();
  if (confine(arguments[1]) != 0) return CANNOT;
  branch(13);
  if (strcmp(arguments[1], "no-exec") == 0) {
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
  }
  if (write(STDOUT_FILENO, "done\n", 5) != 5) return 1;
  if (strcmp(arguments[1], "strict") == 0) syscall(SYS_exit, 3);
  return 3;
}
