// Which of two stack addresses is the inner one. A thread may also run on a side stack, that of a fiber or a signal
// handler, which can lie anywhere, even within its own. Frames there count as lying below all of its own.
#pragma once

#include "agent/base/address_range.h"
#include "agent/calls/hook_state.h"

namespace hperf::agent {

class MachineStacks {
 public:
  // `top` is the upper end of the thread's own.
  void start(uintptr_t top) {
    top_ = top;
    side_ = {};
  }

  uintptr_t stack_top() const { return top_; }
  AddressRange side_stack() const { return side_; }
  void set_side_stack(AddressRange stack) { side_ = stack; }

  // Lower for inner frames.
  intptr_t rank(uintptr_t address) const {
    constexpr intptr_t kBelowAll = intptr_t{1} << 56;
    return static_cast<intptr_t>(address) - (address > top_ || side_.contains(address) ? kBelowAll : 0);
  }
  // Whether the frame is gone while the stack pointer is at `sp`.
  bool is_dead_at(const ShadowFrame& frame, uintptr_t sp) const { return rank(frame.base() - 1) <= rank(sp - 1); }

 private:
  uintptr_t top_;
  AddressRange side_;
};

}  // namespace hperf::agent
