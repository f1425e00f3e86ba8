#include "agent/hooks/lifetime.h"

#include <sys/resource.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "agent/base/next.h"
#include "agent/hooks/calibration.h"
#include "agent/hooks/sample_handler.h"
#include "agent/hooks/signal_handlers.h"
#include "agent/hooks/slow_path.h"
#include "agent/process/brief_forks.h"
#include "agent/process/ending.h"
#include "agent/process/fork.h"
#include "agent/process/image.h"
#include "agent/process/lock_in.h"
#include "agent/process/sampling.h"
#include "agent/signals/alternate_stack.h"
#include "agent/signals/dispositions.h"

extern "C" {
extern void* __libc_stack_end;
int __register_atfork(void (*prepare)(), void (*parent)(), void (*child)(), void* module);
}

namespace hperf::agent {
namespace {

int quick_exit_status;

void note_main_stack() {
  constexpr rlim_t kLargest = rlim_t{1} << 32;
  rlimit limit{};
  if (system_calls_forbidden() || sys(SYS_gettid) != g_image.pid || sys(SYS_prlimit64, 0, RLIMIT_STACK, 0, &limit) != 0)
    return;
  const uintptr_t size = std::min(limit.rlim_cur, kLargest);
  note_thread_stack({reinterpret_cast<uintptr_t>(__libc_stack_end) - size, size});
  if (tls.context != nullptr) note_own_stack(*tls.context);
}

void finish_with(int status) {
  if (finish_process(format::Ending::kExit, status & 0xff)) sys(SYS_exit_group, status);
}

void on_last_exit_handler(int status, void*) {
  // This is all that exit has left to do. The output should not wait for the reports, or be lost with them.
  if (is_recording()) fcloseall();
  finish_with(status);
}

}  // namespace

void register_exit_handlers() {
  static bool registered;
  if (load_relaxed(registered) || !atomic_replace(registered, false, true)) return;
  const InsideAgent inside;
  next().on_exit(on_last_exit_handler, nullptr);
  // Without a module, so that it outlasts the agent's own destructors.
  next().__cxa_at_quick_exit([](void*) { finish_with(quick_exit_status); }, nullptr);
}

void complete_start() {
  static bool completed;
  if (load_relaxed(completed) || environ == nullptr || !atomic_replace(completed, false, true)) return;
  const int saved_errno = errno;
  const InsideAgent inside;
  current_thread();
  if (is_recording()) {
    prepare_unwinder();
    register_exit_handlers();
    __register_atfork(prepare_for_brief_forks, nullptr, on_forked, nullptr);
    if (!system_calls_forbidden()) g_dispositions.take_over(on_fatal_signal, relay_signal);
    unblock_faults();
    note_main_stack();
    begin_sampling(on_sample);
  }
  errno = saved_errno;
}

void note_quick_exit(int status) { quick_exit_status = status; }

void note_thread_name(pthread_t thread, const char* name) {
  notice_fork();
  const InsideAgent inside;
  // A vfork child's name is not its parent's.
  if (!inside.is_nested() && is_recording() && (system_calls_forbidden() || sys(SYS_getpid) == g_image.pid))
    record_thread_name(thread, name);
}

void before_seccomp() {
  complete_start();
  const InsideAgent inside;
  if (!inside.is_nested() && current_thread() != nullptr) calibrate_ahead();
  prepare_for_seccomp();
}

}  // namespace hperf::agent
