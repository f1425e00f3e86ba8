#include "collector/report/allowance.h"

#include <fmt/format.h>

#include "collector/support/error.h"
#include "collector/support/units.h"

namespace hperf::report {

void MemoryAllowance::refuse() {
  throw InputError(
      fmt::format("it needs more memory than the limit of {} plus {} times its size, or {} times if gzipped",
                  format_bytes(kFreeMemoryBytes), kMemoryPerByte, kMemoryPerGzippedByte));
}

void require_few_counters(size_t count) {
  if (count > kMaxRunCounters)
    throw InputError(fmt::format("it has more counters than the limit of {}", kMaxRunCounters));
}

void require_summable(double magnitude) {
  if (magnitude > kMaxMagnitude) throw InputError("its figures are too large to add up");
}

}  // namespace hperf::report
