// Uses the probes in the way that the first argument names.
#include <hperf/probe.h>
#include <pthread.h>

#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>

#define APART __attribute__((noinline))

static hperf_tick_record records[HPERF_TICK_CAPACITY + 1];

void print_drained(size_t room) {
  const size_t count = hperf_tick_drain(records, room);
  bool in_order = true;
  for (size_t i = 0; i < count; i++) {
    in_order &= records[i].start_ns <= records[i].end_ns && (i == 0 || records[i - 1].sequence < records[i].sequence);
  }
  std::printf("%zu %" PRIu64 " %d %zu\n", count, count > 0 ? records[0].sequence : 0, in_order, hperf_tick_count());
}

void wrap_ring() {
  const hperf_tick overwritten = hperf_tick_start("old");
  for (int i = 0; i < HPERF_TICK_CAPACITY + 9; i++) hperf_tick_end(hperf_tick_start("many"));
  std::printf("%d\n", hperf_tick_end(overwritten));
  print_drained(100);
  print_drained(HPERF_TICK_CAPACITY + 1);
  print_drained(1);
}

void misuse_handles() {
  std::printf("%d ", hperf_tick_end(1));
  const hperf_tick open = hperf_tick_start("open");
  const hperf_tick ended = hperf_tick_start("ended");
  for (const hperf_tick tick : {ended, ended, hperf_tick{0}, open + HPERF_TICK_CAPACITY, ended + 1, ~hperf_tick{0}}) {
    std::printf("%d ", hperf_tick_end(tick));
  }
  hperf_disable();
  std::printf("%" PRIu64 " %d\n", hperf_tick_start("off"), hperf_is_active());
  hperf_enable();
  print_drained(10);
  std::printf("%d\n", hperf_tick_end(open));
  print_drained(10);
}

void* tick_often(void*) {
  for (int i = 0; i < 10000; i++) hperf_tick_end(hperf_tick_start("shared"));
  return nullptr;
}

void tick_in_threads() {
  pthread_t threads[4];
  for (pthread_t& thread : threads) pthread_create(&thread, nullptr, tick_often, nullptr);
  for (const pthread_t thread : threads) pthread_join(thread, nullptr);
  print_drained(HPERF_TICK_CAPACITY);
}

APART void leaf() { std::free(std::malloc(10)); }
APART void switch_off() { hperf_disable(); }
APART void switch_on() {
  leaf();
  hperf_enable();
  leaf();
}
APART void toggle() {
  for (int i = 0; i < 10; i++) {
    leaf();
    switch_off();
    leaf();
    switch_on();
  }
}

APART void fail() {
  HPERF_SCOPE("failing");
  throw 1;
}
APART void use_scopes() {
  for (int i = 0; i < 10; i++) {
    HPERF_LABELLED_SCOPE("request", i == 3 ? "id \"3\"\n" : nullptr);
    try {
      HPERF_SCOPE("attempt");
      fail();
    } catch (int) {
      leaf();
    }
    hperf_report_func_leave("never entered");
  }
  hperf_report_func_enter("never left");
}

// An interpreter's calls begin and end in helpers, and outlive those helpers' frames.
APART void push_call(const char* name) { hperf_report_func_enter(name); }
APART void pop_call(const char* name) { hperf_report_func_leave(name); }
APART void interpret() {
  for (int i = 0; i < 10; i++) {
    push_call("script");
    push_call("builtin");
    leaf();
    pop_call("builtin");
    leaf();
    pop_call("script");
    leaf();
  }
}

int main(int, char** arguments) {
  const char* mode = arguments[1];
  if (std::strcmp(mode, "wrap") == 0) wrap_ring();
  if (std::strcmp(mode, "misuse") == 0) misuse_handles();
  if (std::strcmp(mode, "threads") == 0) tick_in_threads();
  if (std::strcmp(mode, "toggle") == 0) toggle();
  if (std::strcmp(mode, "scopes") == 0) use_scopes();
  if (std::strcmp(mode, "interpret") == 0) interpret();
  leaf();
}
