// Finds the format::CodePlace that an unlock or a signal is blamed on.
#pragma once

#include "agent/format/waits.h"
#include "agent/stacks/stack_capture.h"

namespace hperf::agent {

class ReleasePlaces {
 public:
  void start(StackCapture& capture);
  void clear();

  // `held` tells where the lock was taken, if it is a lock and that is known.
  format::Ref find(const Registers& caller, const format::HeldLock* held);

 private:
  StackCapture* capture_;
  StackCache cache_;
  IdMap<format::Ref> after_tail_call_;
};

}  // namespace hperf::agent
