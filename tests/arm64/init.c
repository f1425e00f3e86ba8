// The guest's first process. Runs its arguments as an unprivileged user, sends the recordings that are left in
// HPERF_OUTPUT to the console, and powers off.
#define _GNU_SOURCE
#include <fcntl.h>
#include <glob.h>
#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mount.h>
#include <sys/reboot.h>
#include <sys/wait.h>
#include <termios.h>
#include <unistd.h>

// The console is slow and a recording is nearly all zeros, so only the other words are sent.
static void send_file(const char* path) {
  const int file = open(path, O_RDONLY);
  printf("@file %ld %s\n", lseek(file, 0, SEEK_END), path);
  uint64_t words[512];
  for (off_t offset = 0; (offset = lseek(file, offset, SEEK_DATA)) >= 0; offset += sizeof words) {
    const ssize_t count = pread(file, words, sizeof words, offset) / 8;
    for (ssize_t i = 0; i < count; ++i) {
      if (words[i] != 0) printf("@word %lx %lx\n", offset + 8 * i, words[i]);
    }
  }
}

int main(int argc, char** argv) {
  enum { kNobody = 65534 };
  mount("proc", "/proc", "proc", 0, NULL);
  mount("sysfs", "/sys", "sysfs", 0, NULL);
  mount("devtmpfs", "/dev", "devtmpfs", 0, NULL);
  if (argc > 1 && fork() == 0) {
    // Pre-emption by a kernel thread in the middle of a counter's read would repeat the read, and add its instructions.
    sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){.sched_priority = 2});
    if (setgid(kNobody) == 0 && setuid(kNobody) == 0) execv(argv[1], argv + 1);
    _exit(127);
  }
  int status = -1;
  wait(&status);

  glob_t recordings = {0};
  if (getenv("HPERF_OUTPUT") && chdir(getenv("HPERF_OUTPUT")) == 0) glob("*.hperf.rec", 0, NULL, &recordings);
  for (size_t i = 0; i < recordings.gl_pathc; ++i) send_file(recordings.gl_pathv[i]);
  printf("@status %d\n", status);
  fflush(stdout);
  tcdrain(STDOUT_FILENO);
  reboot(RB_POWER_OFF);
}
