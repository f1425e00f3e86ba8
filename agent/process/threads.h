// Each thread's context: made at its first hook, and passed to a new thread once its own has gone.
#pragma once

#include "agent/calls/call_stack.h"
#include "agent/heap/thread_heap.h"
#include "agent/unwind/stack_walker.h"

namespace hperf {

struct ThreadContext {
  ThreadContext* next;
  long tid;
  int destructor_rounds;
  size_t calls_at_vfork;
  format::Thread* record;
  Arena arena;
  StackWalker walker;
  ThreadHeap heap;
  CallStack calls;
};

// Starts the image, notices a fork and attaches the thread, as needed. Null if this thread does not record.
ThreadContext* attach_thread();

// Call with the gate busy.
[[gnu::always_inline]] inline ThreadContext* current_thread() {
  return tls.context != nullptr && g_salt.value != 0 ? tls.context : attach_thread();
}

// For code that needs no context but must not mistake the parent's recording for its own. It may be called when busy.
void notice_fork();
// For the child handler of pthread_atfork.
void on_forked();

// A thread that is still running has the name that it has now.
void refresh_thread_name();

// The calling thread records nothing more.
void detach_thread();

}  // namespace hperf
