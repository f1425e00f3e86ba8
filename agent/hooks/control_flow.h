// Jumps, catches, fibers and unloading: the events that move the stack or the code under the hooks.
#pragma once

#include <ucontext.h>

#include "agent/calls/call_stack.h"

namespace hperf {

void note_longjmp();
// `sp` is the stack pointer of the function that catches.
void note_catch(uintptr_t sp);

// Lives on a fiber's stack while the fiber is paused. Its open calls are closed, so that they collect no time, and are
// opened again, as inherited, under whichever call resumes it.
class FiberPause {
 public:
  explicit FiberPause(const ucontext_t& target);
  FiberPause(const FiberPause&) = delete;
  FiberPause& operator=(const FiberPause&) = delete;
  ~FiberPause();

 private:
  static constexpr size_t kMaxFrames = 16;  // fibers' stacks are small

  AddressRange own_stack_;
  size_t frame_count_ = 0;
  SavedFrame frames_[kMaxFrames];
};

// While this lives, code may be unloaded and its addresses used again, so nothing is remembered by address alone.
class Unloading {
 public:
  Unloading();
  Unloading(const Unloading&) = delete;
  Unloading& operator=(const Unloading&) = delete;
  ~Unloading();
};

}  // namespace hperf
