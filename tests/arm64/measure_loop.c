// Measures a loop of two instructions, long enough for the timer to interrupt it.
#include <hperf/measure.h>
#include <stdio.h>

int main(void) {
  hperf_measure* measure = hperf_measure_init();
  for (int sample = 0; sample < 10; ++sample) {
    hperf_measure_before(measure);
    __asm__ volatile("mov x9, #0x100000; 1: subs x9, x9, #1; b.ne 1b" : : : "x9", "cc");
    hperf_measure_after(measure);
  }
  puts(hperf_measure_translate(measure, 1, 0));
}
