// Recursion makes ever new paths. Once a thread has many of those, a call of a function that is already on its path is
// *folded*: it gets a leaf, which counts it under its direct caller, and goes on in the node of that earlier call.
//
//     the machine's stack               the tree
//     main > eval > apply > eval > f    main > eval > apply > eval (folded: calls and latency, no time)
//                                                   > f
//
// While the folded call is open, the calls between the two (here `apply`) are *suspended*: their nodes collect no time,
// and may be entered again. So every instant still lies on exactly one path. What that takes from a function's total,
// or counts twice, is kept in NodeExtra::total_change.
#pragma once

#include "agent/calls/thread_calls.h"

namespace hperf::agent {

// For a frame that is being opened on a node with format::kFolded.
void start_folded_call(ThreadCalls& calls, ShadowFrame& frame, format::Node& leaf, format::Ticks now);
// `overhead` is all that its caller is charged for it.
void end_folded_call(ThreadCalls& calls, ShadowFrame& frame, format::Ticks now, format::Overhead overhead);

}  // namespace hperf::agent
