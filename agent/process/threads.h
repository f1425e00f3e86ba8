// Ties a thread to its context and its records, from its start or first hook to its end.
#pragma once

#include "agent/process/thread_contexts.h"

namespace hperf::agent {

// Starts the image, notices a fork or a pause, and attaches the thread, as needed. Null if this thread does not record.
ThreadContext* attach_thread();

// Call inside the agent.
[[gnu::always_inline]] inline ThreadContext* current_thread() {
  if (tls.context != nullptr && g_epoch.value != 0 && tls.pause_switches_seen == pause_switches()) [[likely]]
    return tls.context;
  return attach_thread();
}

// `frame` is one of the present stack.
void follow_pauses(ThreadContext& context, const Registers& frame);

// Gives the calling thread new records. `stack_top` is the upper end of its stack.
bool begin_recording(ThreadContext& context, uintptr_t stack_top);
// Passes on what signals/alternate_stack.h knows of the thread's stack.
void note_own_stack(ThreadContext& context);
// For a new thread, before it is attached: when another asked for it.
void note_own_birth(format::Ticks moment);
// The calling thread records nothing more.
void detach_thread();

// A thread that is still running has the name that it has now.
void refresh_thread_name();
// It makes no system call once those are forbidden.
long own_thread_id();

}  // namespace hperf::agent
