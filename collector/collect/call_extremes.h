// The shortest and longest call of each row of a thread's tree.
#pragma once

#include <cstdint>

#include "collector/collect/call_totals.h"

namespace hperf {

struct Extremes {
  int64_t min_ns = kNotMeasured;
  int64_t max_ns = kNotMeasured;
};

struct RowExtremes {
  Extremes corrected;
  Extremes raw;
};

LargeVector<RowExtremes> find_extremes(const Capture& capture, const CapturedThread& thread, const CallTotals& totals);

}  // namespace hperf
