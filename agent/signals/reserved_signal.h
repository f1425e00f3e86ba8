// Signal 33, which glibc keeps for setuid and its kin. It lets no program handle, block or wait for it, so the agent
// can use it unseen, through the kernel's own interface.
#pragma once

#include "agent/base/raw_action.h"

namespace hperf::agent {

inline constexpr int kReservedSignal = 33;

inline SignalHandler handle_reserved_signal(SignalHandler handler) {
  return handle_raw_signal(kReservedSignal, handler);
}

}  // namespace hperf::agent
