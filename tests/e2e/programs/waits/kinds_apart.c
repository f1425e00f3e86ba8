// The main thread waits once in each way. A second thread ends each wait after 200 ms.
#include <poll.h>
#include <semaphore.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "../turns.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static sem_t slots;
static int ready, ends[2], sockets[2], fifo;
static char byte;

APART void take_job(void) {
  pthread_mutex_lock(&mutex);
  while (!ready) pthread_cond_wait(&changed, &mutex);
  pthread_mutex_unlock(&mutex);
}

APART void give_job(void) {
  pthread_mutex_lock(&mutex);
  ready = 1;
  pthread_mutex_unlock(&mutex);
  CHECK(pthread_cond_signal(&changed) == 0);
}

APART void take_slot(void) { CHECK(sem_wait(&slots) == 0); }
APART void free_slot(void) { CHECK(sem_post(&slots) == 0); }
APART void read_pipe(void) { CHECK(read(ends[0], &byte, 1) == 1); }
APART void read_socket(void) { CHECK(recv(sockets[0], &byte, 1, 0) == 1); }
APART void read_named(void) { CHECK(read(fifo, &byte, 1) == 1); }
APART void poll_input(void) { CHECK(poll(&(struct pollfd){ends[0], POLLIN, 0}, 1, -1) == 1); }
APART void join_thread(pthread_t thread) { CHECK(pthread_join(thread, NULL) == 0); }
APART void join_child(pid_t child) { CHECK(waitpid(child, NULL, 0) == child); }
APART void back_off(void) { CHECK(nanosleep(&(struct timespec){0, 200000000}, NULL) == 0); }
APART void sleep_unseen(void) { CHECK(syscall(SYS_nanosleep, &(struct timespec){0, 900000000}, NULL) == 0); }

void* partner(void* unused) {
  await(1), nap(200), give_job();
  await(2), nap(200), free_slot();
  await(3), nap(200), CHECK(write(ends[1], "x", 1) == 1);
  await(4), nap(200), CHECK(write(sockets[1], "x", 1) == 1);
  await(5), nap(200), CHECK(write(fifo, "x", 1) == 1);
  await(6), nap(200), CHECK(write(ends[1], "x", 1) == 1);
  await(7), nap(200);
  return unused;
}

void* loner(void* unused) {
  tell("loner", gettid());
  TELL_WALL("life", TELL_CPU("running", SPIN(100)); TELL_WALL("sleep_unseen", sleep_unseen()));
  return unused;
}

int main(void) {
  CHECK(pipe(ends) == 0 && socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) == 0 && sem_init(&slots, 0, 0) == 0);
  CHECK(mkfifo("orders.fifo", 0600) == 0 && (fifo = open("orders.fifo", O_RDWR)) >= 0);
  pthread_t other = start(partner), alone = start(loner);
  TELL_WALL("take_job", reach(1); take_job());
  TELL_WALL("take_slot", reach(2); take_slot());
  TELL_WALL("read_pipe", reach(3); read_pipe());
  TELL_WALL("read_socket", reach(4); read_socket());
  TELL_WALL("read_named", reach(5); read_named());
  TELL_WALL("poll_input", reach(6); poll_input());
  TELL_WALL("join_thread", reach(7); join_thread(other));
  pthread_join(alone, NULL);
  TELL_WALL("back_off", back_off());
  pid_t child = fork();
  if (child == 0) nap(300), _exit(0);
  TELL_WALL("join_child", join_child(child));
}
