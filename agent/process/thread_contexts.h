// Each thread's private state. A context is made at a thread's start or first hook, and passed to a new thread once its
// own has gone.
//
//   free ──take_context──> running ──end_context──> ending ──retire_gone_threads──> free
//
// The first two steps are taken by the thread itself. The last is any thread's, once the kernel no longer knows the id;
// only from then on may another thread change or free the records. One lock guards all three.
#pragma once

#include <pthread.h>

#include "agent/calls/thread_calls.h"
#include "agent/heap/thread_heap.h"
#include "agent/samples/sample_timer.h"
#include "agent/samples/thread_samples.h"
#include "agent/unwind/stack_walker.h"
#include "agent/waits/thread_waits.h"

namespace hperf::agent {

struct ThreadContext {
  ThreadContext* next;          // of all
  ThreadContext* next_waiting;  // of those that are ending, or free
  long tid;                     // 0 while it is free
  pthread_t handle;
  int destructor_rounds;
  size_t calls_at_vfork;
  uint32_t patches_seen;
  uint32_t stray_exits;
  format::Thread* record;
  Arena arena;
  StackWalker walker;
  StackCapture capture;
  StackTree stacks;
  CpuAccounts accounts;
  SampleTimer timer;
  ThreadSamples samples;
  ThreadWaits waits;
  ThreadHeap heap;
  ThreadCalls calls;

  AddressRange alternate_stack() const;
};

// For the calling thread. Null for want of memory.
ThreadContext* take_context(long tid);
// Call after the thread's last destructor. Hooks can come later still, so the context stays the thread's until the
// thread has gone.
void end_context(ThreadContext& context);
// Hands the records of the threads that have gone to ended_threads.h, and frees their contexts.
void retire_gone_threads();

void for_each_context(void (*visit)(ThreadContext&));

// Has the thread's record follow the name that the kernel has just been given.
void record_thread_name(pthread_t thread, const char* name);
void record_own_name(ThreadContext& context);

// In a forked child, where `own` is the only one left, if there is one.
void forget_other_contexts(ThreadContext* own);

}  // namespace hperf::agent
