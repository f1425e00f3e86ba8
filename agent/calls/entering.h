// Opening calls on the slow path. Each is first pushed as a pending frame, and then given its node.
#pragma once

#include "agent/calls/thread_calls.h"

namespace hperf::agent {

// What the unwinder knows of the machine frame that called the enter hook.
struct CallerFrame {
  uintptr_t base;
  uint32_t module_id;
  bool is_function_itself;  // the hook's function is the machine function, so this may be a real entry
};

// The time since `began` was the agent's.
void enter_call(ThreadCalls& calls, const HookCall& call, const CallerFrame& caller, format::Ticks began);
// For a node whose key and position the caller has checked.
void enter_known_call(ThreadCalls& calls, format::Node& node, uint64_t key, uintptr_t position, uintptr_t call_site);
void enter_known_folded_call(ThreadCalls& calls, format::Node& leaf, const HookCall& call, format::Ticks began);

// Null for want of room, and then the call is counted as lost.
ShadowFrame* push_pending(ThreadCalls& calls, format::Function* function, uintptr_t site, uintptr_t limit,
                          uintptr_t call_site, uint16_t flags);
// The time since `began`, unless that is 0, was the agent's and is charged to the caller.
void open_frame(ThreadCalls& calls, ShadowFrame& frame, format::Ticks began);
// Opens the pending frames on top as inherited, from `since` or else from now.
void open_pending(ThreadCalls& calls, format::Ticks since = 0);

}  // namespace hperf::agent
