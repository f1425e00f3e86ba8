// While the process is paused the hooks return at once, so afterwards a thread's shadow stack is out of date. Its calls
// are closed as of the pause, and those that are open now are found on the machine's stack, but for inlined ones.
#pragma once

#include "agent/calls/thread_calls.h"
#include "agent/unwind/stack_walker.h"

namespace hperf::agent {

void close_calls_at_pause(ThreadCalls& calls, format::Thread& thread);
// `frame` is one of the present stack.
void open_missed_calls(ThreadCalls& calls, StackWalker& walker, Registers frame, format::Ticks since);

}  // namespace hperf::agent
