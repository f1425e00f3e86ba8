// What threads waited for, and who kept them waiting.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "collector/model/frames.h"

namespace hperf {
inline namespace model {

// kOther is blocked time that no wrapper saw. Only the timeline has kPreempted.
enum class WaitKind : uint8_t { kLock, kCondition, kJoin, kIo, kSleep, kOther, kPreempted };

const char* wait_kind_name(WaitKind kind);
// Never kPreempted.
std::optional<WaitKind> wait_kind_named(std::string_view name);

// One who held the lock or signalled the condition, and their part of the wait.
struct WaitCause {
  Index frame = kNone;  // The innermost of a chain that may end early.
  int64_t total_ns = 0;
};

// The waits of one stack for one object. One that was still open at the thread's end is among them.
struct Wait : Stack {
  WaitKind kind = WaitKind::kOther;
  std::string object;  // Empty if it has no name.
  bool idle = false;   // This is where the thread waits when it has nothing to do.
  int64_t count = 0;   // 0 for kOther, like the longest.
  int64_t total_ns = 0;
  int64_t max_ns = 0;
  std::vector<WaitCause> causes;
  bool max_is_bound = false;  // After a snapshot: the longest may have been shorter.
};

// What a thread was blocked on at its end.
struct OpenWait {
  Index wait = kNone;
  int64_t start_ns = 0;
  // The ids of the threads that hold the lock, if it waits for one with no time limit.
  std::vector<int64_t> held_by;
};

}  // namespace model
}  // namespace hperf
