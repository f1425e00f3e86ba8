// Which site an allocation belongs to: its node in the call tree, and the machine frames up to that node's.
#pragma once

#include "agent/stacks/stack_capture.h"

namespace hperf::agent {

class SiteFinder {
 public:
  // For a new recording.
  static void reset_process();
  void start(Arena& arena, format::Thread& thread, StackCapture& capture);
  void clear();

  // `caller` is the frame that called the allocator. None for want of room.
  [[gnu::always_inline]] format::Ref find(const Registers& caller) {
    return capture_->find(cache_, caller, [this](const CapturedStack& stack) { return site_for(stack, false); });
  }
  format::Ref find_for_mapping(const Registers& caller);

 private:
  format::Ref site_for(CapturedStack stack, bool is_mapping);

  Arena* arena_;
  format::Thread* thread_;
  StackCapture* capture_;
  StackCache cache_;
  StackCache mapping_cache_;  // one call through a pointer may do both
  IdMap<format::Ref> sites_;
  uint64_t kept_frames_;
};

}  // namespace hperf::agent
