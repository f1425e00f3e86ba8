// What one thread did. collector/totals makes one from a recording, a report is one as JSON, and collector/input sums
// them into a Profile. Its indices refer to its own functions, rows and frames.
#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collector/model/profile.h"
#include "collector/support/large_vector.h"

namespace hperf {
inline namespace model {

inline constexpr int64_t kNotMeasured = -1;

// Without the profiler's own cost, and with it. A reader of reports fills in only the one that it was asked for.
template <typename T>
struct CorrectedAndRaw {
  T corrected;
  T raw;

  T& choose(bool wants_raw) { return wants_raw ? raw : corrected; }
  const T& choose(bool wants_raw) const { return wants_raw ? raw : corrected; }
};

// One call path. Siblings differ in function.
struct Row {
  Index parent = kNone;  // An earlier row.
  Index function = kNone;
  CorrectedAndRaw<CallCosts> costs;
  CorrectedAndRaw<int64_t> folded_ns = {};  // Like the next, as in DerivedCosts.
  int64_t hooks_ns = 0;
};

// The shortest and longest timed call.
struct Extremes {
  int64_t min_ns = kNotMeasured;
  int64_t max_ns = kNotMeasured;

  void widen(int64_t shortest_ns, int64_t longest_ns) {
    min_ns = min_ns == kNotMeasured ? shortest_ns : std::min(min_ns, shortest_ns);
    max_ns = std::max(max_ns, longest_ns);
  }
};

// Each row's self value.
using CounterColumn = CorrectedAndRaw<std::vector<int64_t>>;

struct ThreadAllocations {
  int64_t frees = 0;
  std::optional<int64_t> unknown_frees = 0;  // A forked process cannot tell them from those of inherited blocks.
  std::vector<Site> sites;
};

using PlayTimeline = std::function<void(TimelineSink&)>;

struct ThreadProfile {
  std::string run_id;
  bool snapshot = false;
  Process process;  // Only one of its threads has the heap's curve.
  Thread thread;    // Without the sums and the tree, which come from `rows`.
  // A recording's events come through this, for as long as its image lives. A reader's are in `thread.timeline`.
  PlayTimeline play_timeline;
  std::vector<Function> functions;

  LargeVector<Row> rows;
  LargeVector<CorrectedAndRaw<Extremes>> extremes;     // For each row.
  std::vector<bool> estimated;                         // For each row: some calls were counted but not timed.
  std::vector<std::optional<CounterColumn>> counters;  // For each of Process::counters, as are the timeline's.

  FrameTable unwound;  // Of the heap's sites.
  std::optional<ThreadAllocations> heap;
  FrameTable time_stacks;  // Of the next two, and of the lines that make instrumented calls.
  std::vector<Sample> samples;
  std::vector<Wait> waits;
  std::vector<Tick> ticks;
  // The keys of those recorded metrics that it has and that not every report has.
  std::vector<std::string_view> optional_metrics;
};

}  // namespace model
}  // namespace hperf
