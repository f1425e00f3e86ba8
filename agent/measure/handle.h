#pragma once

#include <hperf/measure.h>

#include "agent/measure/meter.h"

// Lives in a mapping of its own, which the kernel zeroes in a forked child: the counters' pages are not there.
struct hperf_measure {
  hperf::Meter meter;
  bool started;
  hperf::Sample empty;  // The least that an interval with nothing in it reads.
  size_t count;
  size_t rejected;
  char json[2048];
  hperf::Sample samples[HPERF_MEASURE_MAX_SAMPLES];  // A ring. Only the pages in use take memory.
};

namespace hperf {

// The handle's meter, opened anew if it is not this thread's.
Meter& meter_of(hperf_measure& measure);

// `sample` less the cost of measuring, and never below zero.
Sample corrected(const hperf_measure& measure, Sample sample);

}  // namespace hperf
