#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collector/analysis/ranks.h"
#include "collector/model/metric.h"

namespace hperf::analysis {

enum class Verdict : uint8_t {
  kSame,        // Equal, or not measured on one side.
  kNoise,       // Chance explains it, or it is a time or counter that moved by under 5%.
  kUnverified,  // A time or counter that moved far, with too few runs to be sure.
  kChanged,
};

// One metric on both sides, as means over each side's runs. A function that a side lacks has no costs there.
struct Change {
  Value before;
  Value after;
  // With several runs, half the 95% confidence interval of the difference. Of samples, their error if that is more.
  std::optional<double> noise;
  Verdict verdict = Verdict::kSame;

  bool on_both_sides() const { return before.known() && after.known(); }
  double delta() const { return on_both_sides() ? static_cast<double>(after.amount - before.amount) : 0; }
  bool moved() const { return verdict == Verdict::kChanged || verdict == Verdict::kUnverified; }
};

struct FunctionDiff {
  Function function;  // As in the last run that has it. Read only its names and place.
  bool in_before = false;
  bool in_after = false;
  bool estimated = false;                  // Its self time, in some run.
  std::vector<Change> changes;             // For each of Diff::metrics.
  std::optional<RankSpread> ranks_before;  // Self time over the ranks of each side's last run.
  std::optional<RankSpread> ranks_after;
};

// The paths of all runs, with each side's mean values.
struct DiffTree {
  std::vector<Index> parents;
  std::vector<Index> functions;  // In Diff::functions.
  // [index in Diff::metrics][node]. A column is empty if its metric does not add up along paths.
  std::vector<std::vector<int64_t>> before;
  std::vector<std::vector<int64_t>> after;
};

struct Diff {
  size_t before_runs = 0;
  size_t after_runs = 0;
  bool cut_short = false;                 // Some run did not exit, so its "leaks" are merely still allocated.
  std::vector<std::string> caveats;       // To be said first: why the sides may not be comparable.
  std::vector<MetricDefinition> metrics;  // Those of any run.
  std::vector<Change> overall;            // For each of them.
  std::vector<FunctionDiff> functions;
  DiffTree tree;

  // The position of a metric that every run has, such as "self-ns".
  size_t position_of(std::string_view key) const;
};

// Matches functions across rebuilds, in which addresses, lines and folders move. Each side needs at least one run.
// The result refers to the names of the runs' counters.
Diff diff_profiles(const std::vector<Profile>& before, const std::vector<Profile>& after);

const char* verdict_name(Verdict verdict);

}  // namespace hperf::analysis
