// Who is behind a breach of a limit on growth.
#pragma once

#include <string>
#include <vector>

#include "collector/analysis/gauge.h"

namespace hperf::analysis {

struct Growth {
  std::string function;
  Amount before = 0;
  Amount after = 0;
};

// The few functions whose own part of a metric grew most, among `roots` and their callees or, with none, in the run.
std::vector<Growth> find_growth(const Gauge& before, const Gauge& after, const MetricDefinition& metric,
                                const std::vector<Index>& roots);

}  // namespace hperf::analysis
