// Competes for the PMU, as another profiler would, while it runs a hundred million instructions.
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((noipa)) void spin(void) {
  long rounds = 50000000;
  __asm__ volatile("1: subs %0, %0, #1; b.ne 1b" : "+r"(rounds) : : "cc");
}

int main(void) {
  struct perf_event_attr event = {.size = sizeof event, .config = PERF_COUNT_HW_INSTRUCTIONS, .exclude_kernel = 1};
  for (int rival = 0; rival < 12; ++rival) {
    if (syscall(SYS_perf_event_open, &event, 0, -1, -1, 0) < 0) return 1;
  }
  spin();
}
