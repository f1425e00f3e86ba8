#include "agent/process/thread_contexts.h"

#include <sys/mman.h>
#include <sys/prctl.h>

#include <algorithm>
#include <cerrno>
#include <climits>
#include <utility>

#include "agent/process/ended_threads.h"
#include "agent/process/image.h"
#include "agent/recording/recording_clock.h"
#include "agent/signals/alternate_stack.h"

namespace hperf::agent {
namespace {

constinit struct {
  BriefLock lock;
  ThreadContext* all;
  ThreadContext* ending;
  ThreadContext* free;
  ThreadContext* next_to_check;
  IdMap<ThreadContext*> by_handle;
  size_t retired_bytes;
} contexts{};

uint64_t id_of(pthread_t handle) { return mix(0, handle); }

// The mapping is a guard page, the alternate signal stack, and the context.
ThreadContext* make_context() {
  auto* memory = allocate_array<char>(page_size() + kAlternateStackBytes + sizeof(ThreadContext));
  if (memory == nullptr) return nullptr;
  if (!system_calls_forbidden()) sys(SYS_mprotect, memory, page_size(), PROT_NONE);
  auto* context = reinterpret_cast<ThreadContext*>(memory + page_size() + kAlternateStackBytes);
  context->next = std::exchange(contexts.all, context);
  return context;
}

bool has_gone(const ThreadContext& context, long new_tid) {
  return context.tid == new_tid || sys(SYS_tgkill, g_image.pid, context.tid, 0) == -ESRCH;
}

void stop_meters(ThreadContext& context) {
  context.timer.stop();
  context.waits.release();
  context.stacks.release();
  context.heap.end();
  context.calls.counters.stop();
}

// The records of ended threads need not be resident. Those of running ones come back as they are touched.
void release_pages_now_and_then(size_t retired_bytes) {
  constexpr size_t kLeastBytes = size_t{2} << 20, kSharesOfRecording = 128;
  contexts.retired_bytes += retired_bytes;
  if (contexts.retired_bytes < std::max(kLeastBytes, g_recording.map().size() / kSharesOfRecording)) return;
  contexts.retired_bytes = 0;
  g_recording.map().release_pages();
}

void retire(ThreadContext& context) {
  if (format::Thread* record = std::exchange(context.record, nullptr)) {
    context.calls.events.give_back_allowance();
    record->record_bytes = context.arena.placed_bytes() - context.calls.events.page_bytes();
    add_ended_thread(*record);
    release_pages_now_and_then(context.arena.placed_bytes());
  }
  context.tid = 0;
  context.next_waiting = std::exchange(contexts.free, &context);
}

void retire_gone(long new_tid) {
  for (ThreadContext** link = &contexts.ending; *link != nullptr;) {
    ThreadContext& context = **link;
    if (has_gone(context, new_tid)) {
      *link = context.next_waiting;
      retire(context);
    } else {
      link = &context.next_waiting;
    }
  }
  // A thread that exits by a raw system call runs no destructor.
  ThreadContext* context = contexts.next_to_check != nullptr ? contexts.next_to_check : contexts.all;
  if (context == nullptr) return;
  contexts.next_to_check = context->next;
  if (context->tid != 0 && context->destructor_rounds < PTHREAD_DESTRUCTOR_ITERATIONS && has_gone(*context, new_tid)) {
    if (context->record != nullptr) {
      if (context->record->end == 0) context->record->end = g_clock.now();
      context->calls.tree.release();
      stop_meters(*context);
    }
    retire(*context);
  }
}

}  // namespace

AddressRange ThreadContext::alternate_stack() const {
  return {reinterpret_cast<uintptr_t>(this) - kAlternateStackBytes, kAlternateStackBytes};
}

ThreadContext* take_context(long tid) {
  const Locked locked(contexts.lock);
  if (!locked) return nullptr;
  if (!system_calls_forbidden()) retire_gone(tid);
  ThreadContext* context =
      contexts.free != nullptr ? std::exchange(contexts.free, contexts.free->next_waiting) : make_context();
  if (context == nullptr) return nullptr;
  context->tid = tid;
  context->handle = pthread_self();
  context->destructor_rounds = 0;
  context->arena.pass_on();
  contexts.by_handle.put(id_of(context->handle), context);
  return context;
}

void end_context(ThreadContext& context) {
  stop_meters(context);
  if (const Locked locked(contexts.lock); locked) context.next_waiting = std::exchange(contexts.ending, &context);
}

void retire_gone_threads() {
  if (const Locked locked(contexts.lock); locked && !system_calls_forbidden()) retire_gone(0);
}

void for_each_context(void (*visit)(ThreadContext&)) {
  const Locked locked(contexts.lock);
  for (ThreadContext* each = locked ? contexts.all : nullptr; each != nullptr; each = each->next) visit(*each);
}

// Under the lock, so that a new thread cannot put the name that it was born with over a later one.
void record_thread_name(pthread_t thread, const char* name) {
  const Locked locked(contexts.lock);
  const ThreadContext* context = locked ? contexts.by_handle.find(id_of(thread)) : nullptr;
  if (context != nullptr && context->handle == thread && load_acquire(context->record) != nullptr)
    std::strncpy(context->record->name, name, sizeof context->record->name - 1);
}

void record_own_name(ThreadContext& context) {
  if (const Locked locked(contexts.lock); locked && !system_calls_forbidden())
    sys(SYS_prctl, PR_GET_NAME, context.record->name);
}

void forget_other_contexts(ThreadContext* own) {
  for (ThreadContext* each = contexts.all; each != nullptr && !system_calls_forbidden(); each = each->next)
    each->calls.counters.forget_after_fork();
  contexts = {.all = own};
  if (own == nullptr) return;
  own->next = nullptr;
  own->record = nullptr;
  own->arena = {};
  own->timer.forget();
  contexts.by_handle.put(id_of(own->handle), own);
}

}  // namespace hperf::agent
