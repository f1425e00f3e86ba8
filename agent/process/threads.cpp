#include "agent/process/threads.h"

#include <sys/prctl.h>

#include <cerrno>
#include <climits>
#include <utility>

#include "agent/calls/charges.h"
#include "agent/calls/leaving.h"
#include "agent/calls/unhooking.h"
#include "agent/leaks/thread_roots.h"
#include "agent/process/ended_threads.h"
#include "agent/process/fork.h"
#include "agent/process/image.h"
#include "agent/process/sampling.h"
#include "agent/recording/recording_clock.h"
#include "agent/signals/alternate_stack.h"
#include "agent/stacks/missed_calls.h"

namespace hperf::agent {
namespace {

// Other keys' destructors may call instrumented code, so this waits for the last round.
void on_thread_end(void* value);

// Each dlmopen namespace has a libc of its own, which hands out the same keys for the same slots, from 0. So ours is
// the highest that needs no allocation.
class EndKey {
 public:
  void set(ThreadContext* context) {
    const int saved_errno = errno;
    if (atomic_replace(state_, kNone, kBeingMade)) store_release(state_, make() ? kMade : kBeingMade);
    if (load_acquire(state_) == kMade) pthread_setspecific(key_, context);
    errno = saved_errno;
  }

 private:
  static constexpr pthread_key_t kHighestInDescriptor = 31;
  enum State { kNone, kBeingMade, kMade };

  bool make() {
    uint32_t passed_over = 0;
    int error = 0;
    while ((error = pthread_key_create(&key_, on_thread_end)) == 0 && key_ < kHighestInDescriptor)
      passed_over |= 1U << key_;
    for (pthread_key_t key = 0; key < kHighestInDescriptor; ++key) {
      if ((passed_over >> key & 1) != 0) pthread_key_delete(key);
    }
    return error == 0;
  }

  State state_ = kNone;
  pthread_key_t key_ = 0;
};

constinit EndKey end_key;
thread_local constinit format::Ticks own_birth = 0;

void on_thread_end(void*) {
  const InsideAgent inside;
  ThreadContext* context = current_thread();
  if (context == nullptr) return;
  if (++context->destructor_rounds == 1) {
    if (g_settings.cpu_time) charge_waiting(context->calls, g_clock.now());
    drop_down_to(context->calls, context->calls.stack.bottom(), g_clock.now());
  }
  context->record->end = g_clock.now();
  if (context->destructor_rounds < PTHREAD_DESTRUCTOR_ITERATIONS) return end_key.set(context);
  tls.waits = nullptr;
  context->accounts.read_in_full();
  context->record->end = g_clock.now();
  record_own_name(*context);
  context->calls.end(context->record->end);
  note_stack_is_dead();
  end_context(*context);
}

void attach_new_thread() {
  // In a vfork child the thread is the parent's, and so is the recording.
  if (!system_calls_forbidden() && sys(SYS_getpid) != g_image.pid) return;
  const long tid = own_thread_id();
  ThreadContext* context = take_context(tid);
  if (g_settings.budget.keep != EventBudget::Keep::kAll) shrink_ended_threads(g_settings.budget.events);
  if (context != nullptr) offer_alternate_stack(context->alternate_stack());
  // glibc keeps a thread's descriptor at the top of its stack. Nothing lies above the main thread's.
  if (context == nullptr || !begin_recording(*context, tid == g_image.pid ? UINTPTR_MAX : pthread_self())) {
    add_note(format::kOutOfRoom);
    return detach_thread();
  }
  end_key.set(context);
}

}  // namespace

bool begin_recording(ThreadContext& context, uintptr_t stack_top) {
  context.calls_at_vfork = SIZE_MAX;
  context.walker = {};
  const auto record = context.arena.place<format::Thread>();
  if (!record || !context.calls.start(context.arena, *record.record, g_settings.budget, stack_top)) return false;
  context.calls.events.share_with({retire_gone_threads, limit_ended_events});
  record->tid = context.tid;
  record->pause_switches_seen = tls.pause_switches_seen;
  context.patches_seen = load_acquire(g_unhooking.generation);
  const format::Ticks birth = std::exchange(own_birth, 0);
  record->start = birth != 0 ? birth : g_clock.now();
  note_own_stack(context);
  context.capture.start(context.calls, context.walker);
  context.stacks.start(context.arena, *record.record);
  context.accounts.start(*record.record, context.calls.events, birth != 0);
  context.samples.start(context.arena, *record.record);
  context.waits.start(context.arena, *record.record,
                      {context.capture, context.stacks, context.accounts, context.calls.events});
  context.heap.start(context.arena, *record.record, context.calls, context.capture);
  const bool can_watch = context.calls.counters.start(*record.record);
  if (const Locked locked(g_process_records.lock); locked) {
    record->link = &header().threads;
    if (header().threads != 0) record_at<format::Thread>(header().threads)->link = &record->previous;
    record.publish(header().threads);
  } else {
    return false;
  }
  store_release(context.record, record.record);
  record_own_name(context);
  tls.context = &context;
  tls.waits = &record->waiting;
  tls.mode = (can_watch ? g_image.mode : kAlwaysSlow) | kInside;
  start_samples(context);
  return true;
}

void note_own_stack(ThreadContext& context) {
  if (thread_stack().size == 0) return;
  context.calls.machine.set_own_stack(thread_stack());
  context.walker.set_own_stack(thread_stack());
}

void note_own_birth(format::Ticks moment) { own_birth = moment; }

ThreadContext* attach_thread() {
  start_image();
  notice_fork();
  if (load_acquire(g_image.phase) == Phase::kOff) detach_thread();
  if (is_recording() && tls.context == nullptr && tls.mode == (kUnattached | kInside)) attach_new_thread();
  if (tls.context != nullptr) follow_pauses(*tls.context, current_registers());
  return tls.context;
}

void follow_pauses(ThreadContext& context, const Registers& frame) {
  const uint32_t switches = load_acquire(g_control.header.pause_switches);
  if (std::exchange(tls.pause_switches_seen, switches) == switches || context.record == nullptr) return;
  close_calls_at_pause(context.calls, *context.record);
  store_release(context.record->pause_switches_seen, switches);
  if (switches % 2 == 0)
    open_missed_calls(context.calls, context.walker, frame, std::max(last_resumption(), context.record->start));
}

void detach_thread() {
  tls.context = nullptr;
  tls.waits = nullptr;
  tls.mode = kOff | (tls.mode & kInside);
}

void refresh_thread_name() {
  if (tls.context != nullptr && !system_calls_forbidden()) sys(SYS_prctl, PR_GET_NAME, tls.context->record->name);
}

// The id is encoded in that of the thread's CPU clock.
long own_thread_id() {
  clockid_t clock = 0;
  if (!system_calls_forbidden()) return sys(SYS_gettid);
  return pthread_getcpuclockid(pthread_self(), &clock) == 0 ? ~(clock >> 3) : 0;
}

}  // namespace hperf::agent
