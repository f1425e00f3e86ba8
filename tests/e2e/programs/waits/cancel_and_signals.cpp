// Waits that end by cancellation, by a signal and by a jump.
#include <semaphore.h>
#include <setjmp.h>

#include <initializer_list>

#include "../turns.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t never = PTHREAD_COND_INITIALIZER;
static pthread_t first_thread;
static sigjmp_buf escape;
static int ends[2], cleaned, passed;
static char byte;

struct Cleanup {
  bool locked;
  ~Cleanup() {
    if (locked) CHECK(pthread_mutex_trylock(&mutex) == EBUSY && pthread_mutex_unlock(&mutex) == 0);
    cleaned++;
  }
};

void* in_condition(void*) {
  pthread_mutex_lock(&mutex);
  for (Cleanup cleanup{true};;) pthread_cond_wait(&never, &mutex);
}

void* in_read(void*) {
  for (Cleanup cleanup{false};;) CHECK(read(ends[0], &byte, 1) == 1);
}

void* in_sleep(void*) {
  for (Cleanup cleanup{false};;) sleep(100);
}

// A semaphore acts on a pending cancellation even when it need not wait.
void* in_ready_semaphore(void*) {
  sem_t ready;
  sem_init(&ready, 0, 1);
  Cleanup cleanup{false};
  pthread_cancel(pthread_self());
  sem_wait(&ready);
  return nullptr;
}

// A mutex never does.
void* in_lock(void*) {
  Cleanup cleanup{false};
  pthread_cancel(pthread_self());
  passed = pthread_mutex_lock(&mutex) == 0 && pthread_mutex_unlock(&mutex) == 0;
  pthread_testcancel();
  return nullptr;
}

static void expect_cancelled(pthread_t thread) {
  void* result;
  CHECK(pthread_join(thread, &result) == 0 && result == PTHREAD_CANCELED);
}

void* interrupter(void*) {
  await(1), nap(300), pthread_kill(first_thread, SIGUSR1);
  await(2), nap(300), pthread_kill(first_thread, SIGUSR1);
  await(3), nap(300), pthread_kill(first_thread, SIGUSR2);
  return nullptr;
}

APART void read_interrupted() { CHECK(read(ends[0], &byte, 1) == -1 && errno == EINTR); }

APART void sleep_interrupted() {
  timespec wanted{50, 0}, left{};
  errno = EDOM;
  CHECK(clock_nanosleep(CLOCK_MONOTONIC, 0, &wanted, &left) == EINTR && errno == EDOM && left.tv_sec > 30);
}

APART void read_abandoned() {
  if (sigsetjmp(escape, 1) == 0) CHECK(read(ends[0], &byte, 1) == 1);
}

APART void sleep_afterwards() { CHECK(usleep(400000) == 0); }

int main() {
  CHECK(pipe(ends) == 0);
  for (auto routine : {in_condition, in_read, in_sleep}) {
    pthread_t thread = start(routine);
    nap(100), pthread_cancel(thread);
    expect_cancelled(thread);
  }
  expect_cancelled(start(in_ready_semaphore));
  pthread_mutex_lock(&mutex);
  pthread_t thread = start(in_lock);
  nap(100), pthread_mutex_unlock(&mutex);
  expect_cancelled(thread);
  CHECK(cleaned == 5 && passed);

  struct sigaction action {};
  action.sa_handler = [](int number) {
    if (number == SIGUSR2) siglongjmp(escape, 1);
  };
  sigaction(SIGUSR1, &action, nullptr), sigaction(SIGUSR2, &action, nullptr);
  first_thread = pthread_self();
  thread = start(interrupter);
  TELL_WALL("read_interrupted", reach(1); read_interrupted());
  TELL_WALL("sleep_interrupted", reach(2); sleep_interrupted());
  TELL_WALL("read_abandoned", reach(3); read_abandoned());
  TELL_WALL("sleep_afterwards", sleep_afterwards());
  pthread_join(thread, nullptr);
}
