#include "agent/process/threads.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include <cerrno>
#include <climits>

#include "agent/process/image.h"
#include "agent/recording/recording_clock.h"
#include "agent/signals/alternate_stack.h"
#include "agent/signals/dispositions.h"

namespace hperf {
namespace {

// Contexts that each new thread tries, so about one in this many can be idle.
constexpr int kReuseAttempts = 8;

constinit struct Registry {
  BriefLock lock;
  ThreadContext* all;
  ThreadContext* next_to_try;
} registry{};

pthread_key_t end_key;
bool has_end_key;

// Without a system call: the id is encoded in that of the thread's CPU clock.
long own_tid() {
  clockid_t clock = 0;
  if (!is_sealed()) return sys(SYS_gettid);
  return pthread_getcpuclockid(pthread_self(), &clock) == 0 ? ~(clock >> 3) : 0;
}

void read_name(format::Thread& record) {
  if (!is_sealed()) sys(SYS_prctl, PR_GET_NAME, record.name);
}

void end_thread(ThreadContext& context) {
  context.heap.end();
  context.calls.meter().stop();
  context.arena.release_pages();
}

// Other keys' destructors may call instrumented code, so this waits for the last round. Hooks can come later still,
// which is why the context stays the thread's until the thread has gone.
void on_thread_end(void* value) {
  const Busy busy;
  ThreadContext* context = current_thread();
  if (context == nullptr) return;
  if (++context->destructor_rounds == 1) {
    if (g_settings.cpu_time) context->calls.charge_waiting(g_clock.now());
    while (!context->calls.empty()) context->calls.drop_top(g_clock.now());
  }
  read_name(*context->record);
  context->record->end = g_clock.now();
  if (context->destructor_rounds < PTHREAD_DESTRUCTOR_ITERATIONS) {
    pthread_setspecific(end_key, value);
    return;
  }
  context->calls.end(context->record->end);
  end_thread(*context);
}

// The mapping is a guard page, the alternate signal stack, and the context.
ThreadContext* make_context() {
  auto* memory = allocate_array<char>(page_size() + kAlternateStackBytes + sizeof(ThreadContext));
  if (memory == nullptr) return nullptr;
  if (!is_sealed()) sys(SYS_mprotect, memory, page_size(), PROT_NONE);
  return reinterpret_cast<ThreadContext*>(memory + page_size() + kAlternateStackBytes);
}

ThreadContext* take_context(long tid) {
  const Locked locked(registry.lock);
  if (!locked) return nullptr;
  for (int attempt = 0; attempt < kReuseAttempts && registry.all != nullptr && !is_sealed(); ++attempt) {
    ThreadContext* context = registry.next_to_try != nullptr ? registry.next_to_try : registry.all;
    registry.next_to_try = context->next;
    if (context->tid != tid && sys(SYS_tgkill, g_image.pid, context->tid, 0) != -ESRCH) continue;
    if (context->destructor_rounds < PTHREAD_DESTRUCTOR_ITERATIONS) end_thread(*context);
    context->tid = tid;
    return context;
  }
  ThreadContext* context = make_context();
  if (context == nullptr) return nullptr;
  context->tid = tid;
  context->next = registry.all;
  return registry.all = context;
}

bool begin_recording(ThreadContext& context, uintptr_t stack_top) {
  context.destructor_rounds = 0;
  context.calls_at_vfork = SIZE_MAX;
  context.arena = {};
  context.walker = {};
  const auto record = context.arena.place<format::Thread>();
  if (!record || !context.calls.start(context.arena, *record.record, g_settings.budget, stack_top)) return false;
  context.record = record.record;
  record->tid = context.tid;
  record->start = g_clock.now();
  read_name(*record.record);
  context.heap.start(context.arena, *record.record, context.calls, context.walker);
  const bool can_watch = context.calls.meter().start(*record.record);
  const Locked locked(g_process_records.lock);
  if (!locked) return false;
  record.publish(header().threads);
  tls.context = &context;
  tls.gate = (can_watch ? g_image.gate : kGeneral) | kBusy;
  return true;
}

void attach_new_thread() {
  // In a vfork child the thread is the parent's, and so is the recording.
  if (!is_sealed() && sys(SYS_getpid) != g_image.pid) return;
  const long tid = own_tid();
  ThreadContext* context = take_context(tid);
  // glibc keeps a thread's descriptor at the top of its stack. Nothing lies above the main thread's.
  if (context == nullptr || !begin_recording(*context, tid == g_image.pid ? UINTPTR_MAX : pthread_self())) {
    add_note(format::kOutOfRoom);
    return detach_thread();
  }
  offer_alternate_stack(reinterpret_cast<char*>(context) - kAlternateStackBytes);
  if (const Locked locked(registry.lock); locked && !has_end_key)
    has_end_key = pthread_key_create(&end_key, on_thread_end) == 0;
  const int saved_errno = errno;
  if (has_end_key) pthread_setspecific(end_key, context);
  errno = saved_errno;
}

// The open calls of the forking thread, copied out of the parent's recording.
class InheritedStack {
 public:
  explicit InheritedStack(const ThreadContext* context) {
    if (context == nullptr || context->calls.empty()) return;
    auto* frames = allocate_array<SavedFrame>(context->calls.size());
    if (frames == nullptr) return;
    frames_ = {frames, context->calls.size()};
    context->calls.save(frames_.size(), frames_);
    for (const SavedFrame& frame : frames_) name_bytes_ += frame.scope_name.size();
    char* name = names_ = allocate_array<char>(name_bytes_);
    for (SavedFrame& frame : frames_) {
      const std::string_view shared = frame.scope_name;
      frame.scope_name = name != nullptr ? std::string_view(name, shared.size()) : "";
      if (name != nullptr) name = std::copy(shared.begin(), shared.end(), name);
    }
  }
  InheritedStack(const InheritedStack&) = delete;
  InheritedStack& operator=(const InheritedStack&) = delete;
  ~InheritedStack() {
    release_array(frames_.data(), frames_.size());
    release_array(names_, name_bytes_);
  }
  std::span<const SavedFrame> frames() const { return frames_; }

 private:
  std::span<SavedFrame> frames_;
  char* names_ = nullptr;
  size_t name_bytes_ = 0;
};

void restart_after_fork() {
  const int saved_errno = errno;
  ThreadContext* context = tls.context;
  const InheritedStack inherited(context);
  for (ThreadContext* each = registry.all; each != nullptr && !is_sealed(); each = each->next)
    each->calls.meter().forget_after_fork();
  registry = {.all = context};
  g_suspensions.unloading = 0;
  g_dispositions.after_fork();
  start_forked_recording();
  if (context != nullptr) {
    context->next = nullptr;
    context->tid = g_image.pid;
    if (is_recording() && begin_recording(*context, context->calls.stack_top())) {
      context->calls.reopen(inherited.frames());
    } else {
      detach_thread();
    }
  }
  errno = saved_errno;
}

}  // namespace

ThreadContext* attach_thread() {
  start_image();
  notice_fork();
  if (load_acquire(g_image.phase) == Phase::kOff) detach_thread();
  if (is_recording() && tls.context == nullptr && tls.gate == (kUnattached | kBusy)) attach_new_thread();
  return tls.context;
}

void notice_fork() {
  const bool recording = is_recording();
  if (load_acquire(g_salt.value) != 0) return;
  const Busy busy;
  if (recording) restart_after_fork();
  if (g_image.phase == Phase::kOff) change_salt();
}

void on_forked() {
  // An earlier handler's hook may have noticed already. Where the kernel wipes the salt, nothing else is needed.
  if (!is_sealed() && sys(SYS_getpid) != g_image.pid) g_salt.value = 0;
  notice_fork();
}

void refresh_thread_name() {
  if (tls.context != nullptr) read_name(*tls.context->record);
}

void detach_thread() {
  tls.context = nullptr;
  tls.gate = kOff | (tls.gate & kBusy);
}

}  // namespace hperf
