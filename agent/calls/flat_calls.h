// Calls past the limit on paths, which are summed by function and direct caller. See format::kFlat.
#pragma once

#include "agent/calls/thread_calls.h"

namespace hperf::agent {

// Gives the frame its function's flat node or, for want of room, has it ignored.
void make_flat(ThreadCalls& calls, ShadowFrame& frame);
void start_flat_call(ThreadCalls& calls, ShadowFrame& frame, format::Ticks now);
void end_flat_call(ThreadCalls& calls, ShadowFrame& frame, format::Ticks duration);

}  // namespace hperf::agent
