// A thread's format::StackFrames: the stacks of its samples and waits, each frame once.
#pragma once

#include "agent/format/stacks.h"
#include "agent/stacks/stack_capture.h"

namespace hperf::agent {

class StackTree {
 public:
  // For a new recording.
  static void reset_process();
  void start(Arena& arena, format::Thread& thread);
  // Gives back the index, and its share of the process's limit.
  void release();

  // The stack's innermost frame. None for want of room.
  format::Ref add(const CapturedStack& stack);

 private:
  Arena* arena_;
  format::Thread* thread_;
  uint32_t frame_count_;
  IdMap<format::Ref> frames_;
};

}  // namespace hperf::agent
