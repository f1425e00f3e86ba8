// Shapes in which a figure is easily given to the wrong function. Usage: half_instrumented MODE [COUNT]
#include <hperf/probe.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>

void* volatile block;

__attribute__((no_instrument_function, noinline)) void library_leak() {
  for (int i = 0; i < 200; ++i) block = strdup("123456789");
}

void hold(size_t bytes) { block = malloc(bytes); }

void in_child() { block = malloc(40 << 20); }

void walk(int depth) {
  if (depth == 0) return;
  walk(depth - 1);
  walk(depth - 1);
  if (depth == 10) usleep(5000);
}

void term(int depth);
void expression(int depth) {
  if (depth > 0) term(depth);
}
void term(int depth) { expression(depth - 1); }

void request(bool last) {
  if (!last) return;
  usleep(300'000);
  _exit(0);
}

void tiny() { block = nullptr; }

// hperf: budget_calls=+10%
void put(int) {}
void put(const char*) {}

// hperf: budget_calls=+10%
template <typename T>
void store(T) {}

int main(int count, char** arguments) {
  const char* mode = arguments[1];
  const int times = count > 2 ? atoi(arguments[2]) : 0;
  if (strcmp(mode, "leak") == 0) library_leak();
  if (strcmp(mode, "fork") == 0) {
    if (fork() == 0) return in_child(), 0;
    hold(50 << 20);
    wait(nullptr);
  }
  if (strcmp(mode, "mutual") == 0) expression(10);
  for (int i = 0; i < times; ++i) {
    if (strcmp(mode, "walk") == 0) walk(10);
    if (strcmp(mode, "open") == 0) request(i == times - 1);
    if (strcmp(mode, "tiny") == 0) tiny();
    if (strcmp(mode, "put") == 0) put(i), store(i), store('c');
    if (strcmp(mode, "scopes") == 0) {
      HPERF_SCOPE("piece");
    }
  }
  for (int i = 0; strcmp(mode, "put") == 0 && i < 1000; ++i) put("text");
}
