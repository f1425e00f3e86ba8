#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collector/model/profile.h"

namespace hperf::analysis {

// One figure of one function over all ranks. A rank that never called the function counts as 0.
struct RankSpread {
  int64_t min = 0;
  double mean = 0;
  int64_t max = 0;
  int64_t min_rank = 0;
  int64_t max_rank = 0;
  std::optional<int64_t> outlier;  // `max_rank`, if it is at least a quarter above the median of the others.
};

// Needs at least one rank. For example: rank_spread(profile, function, &CallCosts::self_ns).
RankSpread rank_spread(const Profile& profile, Index function, int64_t CallCosts::*figure);

// As in "ranks 1 and 3 to 7": those of the job that have no reports. Empty if there are none, or if one rank was read.
std::string missing_ranks(const Profile& profile);

struct Imbalance {
  Index function = kNone;
  RankSpread spread;  // Of its self time.
};

// The function in which an outlier loses the most time, if that is enough to matter.
std::optional<Imbalance> worst_imbalance(const Profile& profile);

}  // namespace hperf::analysis
