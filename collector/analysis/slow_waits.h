// Whether a call was slow because it waited, and for what.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "collector/analysis/slow_calls.h"

namespace hperf::analysis {

class SlowWaits {
 public:
  // `calls` are the outermost ones of the `wanted` functions on the timeline, slowest first, of `all_calls` in the run.
  SlowWaits(const Profile& profile, const std::vector<bool>& wanted, std::span<const SlowCall> calls, int64_t all_calls,
            int64_t typical_ns);

  // What holds most of the call's extra time, if waiting does. Then it sets the call's own share, and adds to `causes`.
  std::optional<Awaited> explain(SlowCall& call, std::vector<WaitCause>& causes) const;

 private:
  struct Share {
    double ns = 0;
    double most_ns = 0;  // If all of a stretch's time off the CPU that could fall into the call did.
    std::vector<WaitCause> causes;
  };

  std::map<Awaited, Share> waits_in(const SlowCall& call) const;
  double typical_ns(const Awaited& awaited) const;

  const Profile& profile_;
  int64_t typical_ns_;
  std::vector<std::vector<int64_t>> latest_ends_;  // [thread][wait]: of that one and all before it.
  std::map<Awaited, double> typical_;
};

}  // namespace hperf::analysis
