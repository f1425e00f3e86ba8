// The shortest and longest call of each row of a thread's tree.
#pragma once

#include "collector/totals/call_totals.h"

namespace hperf::totals {

LargeVector<CorrectedAndRaw<Extremes>> find_extremes(const capture::Capture& capture,
                                                     const capture::CapturedThread& thread, const CallTotals& totals);

}  // namespace hperf::totals
