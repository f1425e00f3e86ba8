#include "agent/process/fork.h"

#include <cerrno>

#include "agent/base/own_mappings.h"
#include "agent/calls/saved_calls.h"
#include "agent/leaks/thread_roots.h"
#include "agent/process/child_environment.h"
#include "agent/process/image.h"
#include "agent/process/threads.h"
#include "agent/signals/dispositions.h"

namespace hperf::agent {
namespace {

// The open calls of the forking thread. The names of scopes lie in the parent's recording.
class InheritedCalls {
 public:
  explicit InheritedCalls(const ThreadContext* context) {
    if (context == nullptr || context->calls.stack.empty()) return;
    auto* frames = allocate_array<SavedFrame>(context->calls.stack.size());
    if (frames == nullptr) return;
    frames_ = {frames, context->calls.stack.size()};
    save_calls(frames_.size(), frames_);
  }
  InheritedCalls(const InheritedCalls&) = delete;
  InheritedCalls& operator=(const InheritedCalls&) = delete;
  ~InheritedCalls() { release_array(frames_.data(), frames_.size()); }

  std::span<const SavedFrame> frames() const { return frames_; }

 private:
  std::span<SavedFrame> frames_;
};

void restart_after_fork() {
  const int saved_errno = errno;
  unlock_own_mappings();
  unlock_ended_threads_stacks();
  ThreadContext* context = tls.context;
  const InheritedCalls inherited(context);
  forget_other_contexts(context);
  g_suspensions.unloading = 0;
  g_dispositions.after_fork();
  ExtendedEnviron::after_fork();
  RecordingMap parents_recording = start_forked_recording(system_calls_forbidden() ? own_thread_id() : sys(SYS_getpid));
  if (context != nullptr) {
    context->tid = g_image.pid;
    if (is_recording() && begin_recording(*context, context->calls.machine.stack_top())) {
      reopen_calls(context->calls, inherited.frames(), 0);
    } else {
      detach_thread();
    }
  }
  parents_recording.unmap();
  errno = saved_errno;
}

}  // namespace

void notice_fork() {
  const bool recording = is_recording();
  if (load_acquire(g_epoch.value) != 0) return;
  const InsideAgent inside;
  if (recording) restart_after_fork();
  if (g_image.phase == Phase::kOff) start_new_epoch();
}

void on_forked() {
  // An earlier handler's hook may have noticed already. Where the kernel wipes the epoch, nothing else is needed.
  if (own_thread_id() != g_image.pid) g_epoch = {};
  notice_fork();
}

}  // namespace hperf::agent
