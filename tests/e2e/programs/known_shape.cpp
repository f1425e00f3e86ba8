// A program whose counts are known. Its argument says how it ends: "crash", "kill", "snapshots" or nothing.
#include <hperf/probe.h>
#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <thread>
#include <vector>

void* volatile kept;
volatile int sink;

void tiny() { sink = sink + 1; }
void scale(int factor) { sink = factor; }
void scale(double factor) { sink = static_cast<int>(factor); }
void nap() { usleep(20000); }
void lose_block() { kept = malloc(1000); }
void grow_cache() { kept = malloc(300); }
int descend(int depth) { return depth == 0 ? 0 : descend(depth - 1) + 1; }

void scratch() {
  kept = malloc(48);
  free(kept);
}

void fill_vector() {
  std::vector<char> letters(50000);
  kept = letters.data();
}

void work() {
  pthread_setname_np(pthread_self(), "helper");
  for (int round = 0; round < 3000; ++round) tiny();
  for (int round = 0; round < 70; ++round) scratch();
}

void wait_for_ever(int ready) {
  pthread_setname_np(pthread_self(), "waiter");
  if (write(ready, "", 1) == 1) pause();
}

void die(int signal) {
  int ends[2];
  char letter = 0;
  if (pipe(ends) != 0) abort();
  std::thread(wait_for_ever, ends[1]).detach();
  if (read(ends[0], &letter, 1) == 1) raise(signal);
}

int main(int argc, char** argv) {
  const char* ending = argc > 1 ? argv[1] : "";
  std::thread(work).join();
  const std::function<void()> callback = [] { nap(); };
  const hperf_tick tick = hperf_tick_start("callback");
  callback();
  hperf_tick_end(tick);
  scale(1);
  scale(2.0);
  scale(3.0);
  descend(9);
  fill_vector();
  for (int round = 0; round < 3; ++round) lose_block();
  if (strcmp(ending, "crash") == 0) die(SIGSEGV);
  if (strcmp(ending, "kill") == 0) die(SIGKILL);
  if (strcmp(ending, "snapshots") != 0) return 0;
  hperf_write_report("early");
  for (int round = 0; round < 5; ++round) grow_cache();
  hperf_write_report("late");
}
