// Signal handlers that are given to the kernel directly.
#pragma once

#include "agent/base/signal_mask.h"
#include "agent/platform/signal_frame.h"

namespace hperf::agent {

struct RawAction {
  SignalHandler handler;
  unsigned long flags;
  void (*restorer)();
  SignalSet mask;
};

// The handler runs on the alternate stack, with all signals blocked. Returns the one before.
inline SignalHandler handle_raw_signal(int number, SignalHandler handler) {
  constexpr unsigned long kHasRestorer = 0x04000000;
  const RawAction action{handler, SA_SIGINFO | SA_ONSTACK | SA_RESTART | (kNeedsRestorer ? kHasRestorer : 0),
                         kNeedsRestorer ? return_from_signal : nullptr, ~SignalSet{0}};
  RawAction before{};
  sys(SYS_rt_sigaction, number, &action, &before, sizeof(SignalSet));
  return before.handler;
}

}  // namespace hperf::agent
