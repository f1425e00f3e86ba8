// Handles no signal, so it never retries: an EINTR, a short transfer or a changed errno ends it.
#include <poll.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/random.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/syscall.h>

#include "../truth.h"

enum { BIG = 8 << 20 };
static char buffer[BIG], sink[1 << 16];
static int ends[2];

APART void compute(void) { SPIN(260); }

void* drain(void* unused) {
  while (read(ends[0], sink, sizeof sink) > 0) continue;
  return unused;
}

// Each of these calls gives up at a signal, whatever SA_RESTART says.
void pause_briefly(int way, int poller, int quiet, sem_t* never) {
  struct timespec brief = {0, 50000};
  long soon = clock_ns(CLOCK_REALTIME) + brief.tv_nsec;
  struct timespec deadline = {soon / 1000000000, soon % 1000000000};
  struct epoll_event event;
  if (way == 0) CHECK(nanosleep(&brief, NULL) == 0);
  if (way == 1) CHECK(ppoll(&(struct pollfd){quiet, POLLIN, 0}, 1, &brief, NULL) == 0);
  if (way == 2) CHECK(select(0, NULL, NULL, NULL, &(struct timeval){0, 50}) == 0);
  if (way == 3) CHECK(epoll_wait(poller, &event, 1, 1) == 0);
  if (way == 4) CHECK(sem_timedwait(never, &deadline) == -1 && errno == ETIMEDOUT);
  if (way == 5) CHECK(syscall(SYS_nanosleep, &brief, NULL) == 0);
}

int main(void) {
  int quiet[2], zero = open("/dev/zero", O_RDONLY), poller = epoll_create1(0);
  sem_t never;
  pthread_t reader;
  CHECK(pipe(ends) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, quiet) == 0 && sem_init(&never, 0, 0) == 0);
  CHECK(pthread_create(&reader, NULL, drain, NULL) == 0);
  for (int round = 0; round < 600; round++) {
    SPIN(0.3);
    pause_briefly(round % 6, poller, quiet[0], &never);
  }
  for (int round = 0; round < 40; round++) {
    CHECK(read(zero, buffer, BIG) == BIG);
    CHECK(getrandom(buffer, BIG / 4, 0) == BIG / 4);
    CHECK(write(ends[1], buffer, BIG / 32) == BIG / 32);
    for (int i = 0; i < 2000; i++) CHECK(poll(&(struct pollfd){quiet[0], POLLIN, 0}, 1, 0) == 0);
  }
  CHECK(close(ends[1]) == 0 && pthread_join(reader, NULL) == 0);
  TELL_CPU("compute", errno = EDOM; compute(); CHECK(errno == EDOM));
}
