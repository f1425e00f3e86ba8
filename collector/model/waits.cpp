#include "collector/model/waits.h"

namespace hperf {
inline namespace model {

const char* wait_kind_name(WaitKind kind) {
  switch (kind) {
    case WaitKind::kLock: return "lock";
    case WaitKind::kCondition: return "condition";
    case WaitKind::kJoin: return "join";
    case WaitKind::kIo: return "io";
    case WaitKind::kSleep: return "sleep";
    case WaitKind::kOther: break;
    case WaitKind::kPreempted: return "preempted";
  }
  return "other";
}

std::optional<WaitKind> wait_kind_named(std::string_view name) {
  for (int kind = 0; kind < static_cast<int>(WaitKind::kPreempted); ++kind) {
    if (name == wait_kind_name(static_cast<WaitKind>(kind))) return static_cast<WaitKind>(kind);
  }
  return std::nullopt;
}

}  // namespace model
}  // namespace hperf
