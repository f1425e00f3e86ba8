#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collector/analysis/ranks.h"
#include "collector/model/profile.h"

namespace hperf {

enum class Verdict : uint8_t {
  kSame,        // Equal, or not measured on one side.
  kNoise,       // Within what the runs of one side differ by, or a time that moved by under 5%.
  kUnverified,  // A time that moved, with too few runs to tell change from noise.
  kChanged,
};

// One figure on both sides, as means over each side's runs. A function that a side lacks counts as 0 there.
struct Change {
  std::optional<double> before;
  std::optional<double> after;
  std::optional<double> noise;  // Half the 95% confidence interval of the difference; needs a side with several runs.
  Verdict verdict = Verdict::kSame;

  double delta() const { return before && after ? *after - *before : 0; }
  bool moved() const { return verdict == Verdict::kChanged || verdict == Verdict::kUnverified; }
};

struct Changes {
  Change calls, allocs, alloc_bytes, leaked_bytes, peak_bytes, total_ns, self_ns;
};

struct FunctionDiff {
  Function function;  // As in the last run that has it. Read only its names and place.
  bool in_before = false;
  bool in_after = false;
  bool estimated_before = false;  // Its self time, in some run of that side.
  bool estimated_after = false;
  Changes changes;
  std::optional<RankSpread> ranks_before;  // Self time over the ranks of each side's last run.
  std::optional<RankSpread> ranks_after;
};

struct Diff {
  size_t before_runs = 0;
  size_t after_runs = 0;
  bool cut_short = false;  // Some run did not exit, so its "leaks" are merely still allocated.
  Change wall_ns;
  Changes overall;
  std::vector<FunctionDiff> functions;
  // Two trees of the same shape, node for node, with each side's mean costs. Their functions index `functions`.
  CallTree before_tree;
  CallTree after_tree;
};

// Matches functions across rebuilds, in which addresses, lines and folders move. Each side needs at least one run.
Diff diff_profiles(const std::vector<Profile>& before, const std::vector<Profile>& after);

const char* verdict_name(Verdict verdict);

}  // namespace hperf
