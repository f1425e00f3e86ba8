/* Measures short pieces of code with the CPU's counters, or with its clock where there are none.
 * Link with -lhperf-measure. No preload and no instrumentation are needed. */
#ifndef HPERF_MEASURE_H
#define HPERF_MEASURE_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Used by one thread at a time. In another thread, or in a forked child, it starts afresh and has no samples. */
typedef struct hperf_measure hperf_measure;

typedef enum hperf_measure_status {
  HPERF_MEASURE_OK = 0,
  HPERF_MEASURE_INVALID = 1,     /* a bad argument, or an "after" without its "before" */
  HPERF_MEASURE_INTERRUPTED = 2, /* the thread left its CPU, in every try that was allowed */
  HPERF_MEASURE_UNSTABLE = 3     /* the minimum was still falling after the last run */
} hperf_measure_status;

/* A handle keeps this many of its newest samples. */
#define HPERF_MEASURE_MAX_SAMPLES 1048576

/* Makes the compiler compute `value`, and forget what it knows of memory, so that measured code is not removed. */
#define HPERF_MEASURE_KEEP(value) __asm__ __volatile__("" : : "r,m"(value) : "memory")

/* Returns NULL only when there is no memory. */
hperf_measure* hperf_measure_init(void);
void hperf_measure_deinit(hperf_measure* measure);

/* What "cycles" and every result without "_ns" count: "cycles", or else "tsc", "cntvct" or "ns". */
const char* hperf_measure_unit(hperf_measure* measure);

/* The code between "before" and "after" makes one sample. The cost of the two calls is taken out. */
void hperf_measure_before(hperf_measure* measure);
hperf_measure_status hperf_measure_after(hperf_measure* measure);
/* The same, but the sample is rejected if the thread left its CPU. */
hperf_measure_status hperf_measure_after_uninterrupted(hperf_measure* measure);

/* JSON with the min, max and avg for one operation, over the newest `samples` samples (0 for all) of `batch` operations
 * each. The text lasts until the next translate or deinit. Returns NULL if `batch` is 0 or there is no sample. */
const char* hperf_measure_translate(hperf_measure* measure, size_t batch, size_t samples);

/* Does the measured operation `repetitions` times. It must not use the handle that measures it. */
typedef void (*hperf_measure_work)(void* argument, size_t repetitions);

/* One uninterrupted run of `work`, in at most 100 tries. */
hperf_measure_status hperf_measure_interval(hperf_measure* measure, hperf_measure_work work, void* argument,
                                            size_t repetitions, double* elapsed);

/* Repeats `work` until 100 runs in a row have not lowered the minimum by 1%, and at most 10,000 times. */
hperf_measure_status hperf_measure_settle(hperf_measure* measure, hperf_measure_work work, void* argument,
                                          size_t repetitions, double* minimum);

/* A run of `work` costs baseline + repetitions * per_repetition. */
typedef struct hperf_cost {
  double per_repetition;
  double baseline;
  double per_repetition_ns;
  double baseline_ns;
  double r_squared; /* near 1 when that line fits well */
} hperf_cost;

/* Fits that line to runs of 1 to `max_repetitions` (at least 2) repetitions, in shuffled order. */
hperf_measure_status hperf_measure_cost(hperf_measure* measure, hperf_measure_work work, void* argument,
                                        size_t max_repetitions, hperf_cost* cost);

/* Sorts `samples` and interpolates: 0 gives the least, 0.5 the median, 1 the greatest. NaN if there is no such value.
 */
double hperf_measure_quantile(double* samples, size_t count, double quantile);

#ifdef __cplusplus
}
#endif

#endif
