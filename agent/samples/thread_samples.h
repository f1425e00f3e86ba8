// Counts one thread's samples in the recording.
#pragma once

#include "agent/recording/recording.h"

namespace hperf::agent {

class ThreadSamples {
 public:
  void start(Arena& arena, format::Thread& thread);
  // `stack` is a format::StackFrame.
  void add(format::Ref stack, uint64_t cpu_ns, format::Ticks now);

 private:
  format::Moment* next_moment();

  Arena* arena_;
  format::Thread* thread_;
  uint64_t count_;
  format::Ref pages_[format::kMaxMomentPages];
};

}  // namespace hperf::agent
