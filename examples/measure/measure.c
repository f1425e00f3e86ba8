/* Measures strlen in two ways: by samples of a batch, and by regression. */
#include <hperf/measure.h>
#include <stdio.h>
#include <string.h>

enum { kBatch = 100, kSamples = 1000 };

static void measure_lengths(void* text, size_t repetitions) {
  for (size_t i = 0; i < repetitions; ++i) {
    size_t length = strlen(text);
    HPERF_MEASURE_KEEP(length);
  }
}

int main(void) {
  static char text[4096];
  for (size_t i = 0; i + 1 < sizeof text; ++i) text[i] = 'x';

  hperf_measure* measure = hperf_measure_init();
  if (measure == NULL) return 1;

  for (int sample = 0; sample < kSamples; ++sample) {
    hperf_measure_before(measure);
    measure_lengths(text, kBatch);
    hperf_measure_after(measure);
  }
  puts(hperf_measure_translate(measure, kBatch, kSamples));

  hperf_cost cost;
  const hperf_measure_status status = hperf_measure_cost(measure, measure_lengths, text, kBatch, &cost);
  if (status == HPERF_MEASURE_OK) {
    printf("strlen takes %.1f ns, or %.1f (%s)\n", cost.per_repetition_ns, cost.per_repetition,
           hperf_measure_unit(measure));
  }
  hperf_measure_deinit(measure);
  return status;
}
