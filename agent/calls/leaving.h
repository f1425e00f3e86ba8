// Closing calls on the slow path. One that is *dropped* never returned: a jump, an exception or an ending took it.
#pragma once

#include "agent/calls/thread_calls.h"

namespace hperf::agent {

// For an exit hook that may not be the top frame's.
void leave_call(ThreadCalls& calls, const HookCall& call, format::Ticks now);
void leave_top(ThreadCalls& calls, format::Ticks now);

void drop_top(ThreadCalls& calls, format::Ticks now);
// Until `frame` is on top.
void drop_down_to(ThreadCalls& calls, const ShadowFrame* frame, format::Ticks now);
// Those whose machine frames cannot be there while the stack pointer is at `sp`.
void drop_dead(ThreadCalls& calls, uintptr_t sp, format::Ticks now);

}  // namespace hperf::agent
