// Which stack a thread runs on, and which of two stack addresses is the inner one. Besides its own it may run on a side
// stack, that of a fiber or a signal handler, which can lie anywhere, even within its own. Frames there count as lying
// below all of its own.
#pragma once

#include <algorithm>

#include "agent/base/address_range.h"
#include "agent/calls/hook_state.h"

namespace hperf::agent {

class MachineStacks {
 public:
  // `top` is the upper end of the thread's own.
  void start(uintptr_t top) {
    *this = {};
    top_ = top;
    own_ = {0, UINTPTR_MAX};
  }
  // Without this, no address is taken for a fiber's unless a wrapper says so.
  void set_own_stack(AddressRange stack) { own_ = stack; }

  uintptr_t stack_top() const { return top_; }
  AddressRange own_stack() const { return own_; }
  AddressRange side_stack() const { return side_; }
  void set_side_stack(AddressRange stack) { side_ = stack; }

  // Lower for inner frames.
  intptr_t rank(uintptr_t address) const {
    constexpr intptr_t kBelowAll = intptr_t{1} << 56;
    return static_cast<intptr_t>(address) - (address > top_ || side_.contains(address) ? kBelowAll : 0);
  }
  // Whether the frame is gone while the stack pointer is at `sp`.
  bool is_dead_at(const ShadowFrame& frame, uintptr_t sp) const { return rank(frame.base() - 1) <= rank(sp - 1); }

  // The rest is for stacks/stack_switches.h.
  bool is_as_expected(uintptr_t sp) const { return side_.contains(sp) || (fiber_ == 0 && own_.contains(sp)); }
  // A wrapper may have set the side stack just before the switch.
  bool can_switch_in_handler() const { return fiber_ != 0 || side_.size == 0; }
  // The outermost stack pointer of the fiber that is running, or 0.
  uintptr_t fiber() const { return fiber_; }
  void enter_fiber(uintptr_t fiber, uintptr_t sp) {
    const bool is_known = side_.contains(fiber - 1);
    const uintptr_t start = is_known ? std::min(side_.start, sp - 1) : sp - 1;
    side_ = {start, (is_known ? side_.end() : fiber + 1) - start};
    fiber_ = fiber;
  }
  void leave_fiber() {
    side_ = {};
    fiber_ = 0;
  }

  bool is_watching() const { return is_watching_; }
  void start_watching() { is_watching_ = true; }
  format::Ticks last_seen() const { return last_seen_; }
  bool is_switch_announced() const { return is_switch_announced_; }
  void note_seen(format::Ticks now) {
    last_seen_ = now;
    is_switch_announced_ = false;
  }
  void announce_switch(format::Ticks now) {
    last_seen_ = now;
    is_switch_announced_ = true;
  }

 private:
  uintptr_t top_;
  AddressRange own_;
  AddressRange side_;
  uintptr_t fiber_;
  format::Ticks last_seen_;
  bool is_watching_;
  bool is_switch_announced_;
};

}  // namespace hperf::agent
