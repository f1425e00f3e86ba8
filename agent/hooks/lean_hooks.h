// One thread's part in calls/unhooking.h: it reports its calls, and gives up those whose exits may never come. Call all
// of it inside the agent.
#pragma once

#include "agent/calls/unhooking.h"
#include "agent/process/thread_contexts.h"

namespace hperf::agent {

void abandon_unhooked_calls(ThreadContext& thread);

[[gnu::always_inline]] inline void follow_patches(ThreadContext& thread) {
  if (load_relaxed(g_unhooking.generation) != 0) [[unlikely]]
    abandon_unhooked_calls(thread);
}

// For an exit that does not match the top frame. The compiler lets functions share an exit hook, which then stays on.
bool can_ignore_exit(ThreadContext& thread, uintptr_t function);

// In place of leave_top and leave_call, while hooks may be switched off.
void review_and_leave_top(ThreadContext& thread, format::Ticks now);
void review_and_leave_call(ThreadContext& thread, const HookCall& call, format::Ticks now);

// For the format::StackFrame of a sample or of a long wait: now and then, a function on it gets its hooks back.
void reconsider_unhooked(format::Ref stack, format::Ticks now);

}  // namespace hperf::agent
