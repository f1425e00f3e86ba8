// Who waited, how long, on what, and who kept them waiting.
#pragma once

#include <string>
#include <vector>

#include "collector/analysis/stacks.h"
#include "collector/model/profile.h"

namespace hperf::analysis {

// A place is that of the innermost frame outside libc and the standard library. Many programs wrap those in classes of
// their own, such as `Mutex` and `CondVar`, and people want to know who used them.
enum class LockClasses : uint8_t { kSkipped, kShown };

struct BlamedPlace {
  StackEntry place;
  int64_t total_ns = 0;
};

// The waits of one kind, at one place, for one object.
struct WaitGroup {
  WaitKind kind = WaitKind::kOther;
  StackEntry place;  // Without a function for kOther.
  std::string object;
  int64_t count = 0;
  int64_t total_ns = 0;
  int64_t max_ns = 0;
  bool max_is_bound = false;
  int64_t idle_ns = 0;
  std::vector<BlamedPlace> causes;  // The largest first.
  Index largest = kNone;            // In Profile::waits, like the next.
  std::vector<Index> waits;

  bool is_idle() const { return idle_ns > total_ns / 2; }
  // A join only waits for work that goes on elsewhere.
  bool delays_work() const { return !is_idle() && kind != WaitKind::kJoin && kind != WaitKind::kOther; }
};

// The longest total first.
std::vector<WaitGroup> group_waits(const Profile& profile, LockClasses classes = LockClasses::kSkipped);

StackEntry place_of_wait(const Profile& profile, const Wait& wait, LockClasses classes = LockClasses::kSkipped);
StackEntry place_of_cause(const Profile& profile, Index frame, LockClasses classes = LockClasses::kSkipped);
// Sums those of one place, and puts the largest first.
std::vector<BlamedPlace> blame_places(const Profile& profile, const std::vector<WaitCause>& causes,
                                      LockClasses classes = LockClasses::kSkipped);

// Each thread waits for a lock that the next one holds, and the last for one of the first.
using Deadlock = std::vector<Index>;
std::vector<Deadlock> find_deadlocks(const Profile& profile);

// "the lock cache_lock", "a condition", "input or output on /etc/hosts", "sleep", ...
std::string describe_awaited(WaitKind kind, const std::string& object);

}  // namespace hperf::analysis
