// Four threads share one CPU and never block: three compute, and one is kept busy in the kernel by read.
#include <sched.h>

#include "../turns.h"

static char buffer[1 << 20];
static int next;

APART void compute(void) { SPIN(500); }

APART void read_noise(void) {
  int source = open("/dev/urandom", O_RDONLY);
  for (long end = clock_ns(CLOCK_THREAD_CPUTIME_ID) + 500000000; clock_ns(CLOCK_THREAD_CPUTIME_ID) < end;)
    CHECK(read(source, buffer, sizeof buffer) == sizeof buffer);
}

void* worker(void* unused) {
  int index = __atomic_fetch_add(&next, 1, __ATOMIC_SEQ_CST);
  char id[16], cpu[16], life[16];
  sprintf(id, "id %d", index), sprintf(cpu, "cpu %d", index), sprintf(life, "life %d", index);
  TELL_WALL(life, TELL_CPU(cpu, (index ? compute : read_noise)()));
  tell(id, gettid());
  return unused;
}

int main(void) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  CHECK(sched_setaffinity(0, sizeof one, &one) == 0);
  pthread_t threads[] = {start(worker), start(worker), start(worker), start(worker)};
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
}
