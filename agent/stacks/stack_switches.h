// Fibers that switch stacks by longjmp or in their own assembly. The agent learns of it when it next runs, and finds
// itself on another stack. Such a fiber is known by the outermost frame of its stack.
//
// The moment of the switch is not known, unless a wrapper has announced it. The time since the agent last ran then goes
// to the fiber, since a scheduler does little. Samples and waits keep that stretch short.
#pragma once

#include "agent/calls/thread_calls.h"
#include "agent/unwind/stack_walker.h"

namespace hperf::agent {

bool switch_stacks(ThreadCalls& calls, StackWalker& walker, const Registers& frame);

// `frame` is one of the present stack. Returns whether that is another than the last time.
[[gnu::always_inline]] inline bool follow_stack_switch(ThreadCalls& calls, StackWalker& walker,
                                                       const Registers& frame) {
  if (!calls.machine.is_as_expected(frame.sp)) [[unlikely]]
    return switch_stacks(calls, walker, frame);
  return false;
}

// The thread is about to switch.
void announce_stack_switch(ThreadCalls& calls, StackWalker& walker, const Registers& frame);

}  // namespace hperf::agent
