#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include "collector/analysis/waits.h"
#include "collector/model/profile.h"

namespace hperf::analysis {

enum class Cause : uint8_t {
  kOwnTime,     // The path's last function took longer by itself: it waited, or did more work.
  kMoreCalls,   // It was called more often.
  kShortCalls,  // The time went to its callees that the timeline leaves out.
  kSpread,      // Several of its callees took longer, and none explains half.
};

struct Awaited {
  WaitKind kind = WaitKind::kOther;
  std::string object;

  bool operator<(const Awaited& other) const { return std::tie(kind, object) < std::tie(other.kind, other.object); }
};

struct SlowCall {
  Index thread = kNone;
  Index call = kNone;
  int64_t duration_ns = 0;
  // What the path's last function took in this call and in a typical one.
  double cause_ns = 0;
  double typical_cause_ns = 0;
  double cause_calls = 0;
  double typical_cause_calls = 0;
  bool knows_typical = true;     // If not, the timeline has lost what tells a typical call's part from the slow ones'.
  Index library = kNone;         // The standard library's function that holds most of that own time, if one does.
  bool maybe_preempted = false;  // Its thread was pre-empted about then for long enough, at moments that are not known.
  // For what its group waited for.
  int64_t waited_ns = 0;
  int64_t typical_waited_ns = 0;
};

// Calls that were slow for one reason.
struct SlowGroup {
  Cause cause = Cause::kOwnTime;
  std::vector<Index> path;        // Functions, from the one asked about to where the extra time went.
  std::optional<Awaited> waited;  // If waiting explains most of the extra time. Pre-emption strikes on any path.
  std::vector<BlamedPlace> wait_causes;
  std::vector<SlowCall> calls;  // Slowest first.
};

struct SlowCalls {
  Function function;        // The sum of the functions asked about.
  int64_t outermost = 0;    // Its calls that were not inside another of them.
  int64_t on_timeline = 0;  // Of those.
  bool thinned = false;     // The timeline leaves calls out.
  int64_t typical_ns = 0;
  int64_t threshold_ns = 0;
  bool none_stood_out = false;    // No call reached twice the typical time, so these are merely the slowest.
  std::vector<SlowGroup> groups;  // That of the slowest call first.
};

// Explains the calls that took `threshold_ns` or more: by default, twice as long as a typical one. Of recursive calls
// only the outermost count, and the standard library's time counts for its caller. The profile needs its timelines.
SlowCalls find_slow_calls(const Profile& profile, const std::vector<Index>& functions,
                          std::optional<int64_t> threshold_ns);

// The call's own label, or else that of the nearest scope around it or the first inside it. Null if there is none.
const std::string* label_of(const Timeline& timeline, Index call);

const char* cause_name(Cause cause);

}  // namespace hperf::analysis
