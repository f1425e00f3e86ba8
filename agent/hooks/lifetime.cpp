#include "agent/hooks/lifetime.h"

#include <sys/resource.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>

#include "agent/base/loaded_module.h"
#include "agent/base/next.h"
#include "agent/base/own_mappings.h"
#include "agent/hooks/calibration.h"
#include "agent/hooks/sample_handler.h"
#include "agent/hooks/signal_handlers.h"
#include "agent/hooks/slow_path.h"
#include "agent/leaks/glibc_heap.h"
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
thread_local constinit const SavedRegisters* exit_callers_registers = nullptr;

void note_main_stack() {
  constexpr rlim_t kLargest = rlim_t{1} << 32;
  rlimit limit{};
  if (system_calls_forbidden() || sys(SYS_gettid) != g_image.pid || sys(SYS_prlimit64, 0, RLIMIT_STACK, 0, &limit) != 0)
    return;
  const uintptr_t size = std::min(limit.rlim_cur, kLargest);
  note_thread_stack({reinterpret_cast<uintptr_t>(__libc_stack_end) - size, size});
  if (tls.context != nullptr) note_own_stack(*tls.context);
}

// Where the stack's outermost frame starts, if libc ends the process because main or the last thread has returned.
uintptr_t outermost_frame_if_returned() {
  constexpr int kMostFrames = 12;
  const InsideAgent inside;
  if (inside.is_nested() || tls.context == nullptr || !g_image.records_heap) return 0;
  StackWalker& walker = tls.context->walker;
  Registers frame = current_registers();
  walker.begin(frame.sp);
  for (int depth = 0; depth < kMostFrames; ++depth) {
    const FrameRule rule = g_rules.rule_at(frame.ip);
    if (rule.base == FrameRule::Base::kOutermost) return frame.sp;
    if (!(is_agent_code(frame.ip) || libc_range().contains(frame.ip)) || !walker.step(frame, rule)) break;
  }
  return 0;
}

// libc's frames lie where the program's were, and their unused words may still point to blocks. So where it is known
// that they hold nothing of the program's, they count as dead.
void finish_with(int status) {
  const SavedRegisters registers = save_registers();
  StopPoint point = stop_point_at(exit_callers_registers != nullptr ? *exit_callers_registers : registers);
  if (exit_callers_registers == nullptr && owns_recording()) {
    if (const uintptr_t outermost = outermost_frame_if_returned()) point = {outermost, outermost};
  }
  if (finish_process(format::Ending::kExit, status & 0xff, point)) sys(SYS_exit_group, status);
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
    if (g_image.records_heap) learn_glibc_cache_key();
    register_exit_handlers();
    __register_atfork(prepare_for_brief_forks, nullptr, on_forked, nullptr);
    if (!system_calls_forbidden()) g_dispositions.take_over(on_fatal_signal, relay_signal);
    unblock_faults();
    note_main_stack();
    begin_sampling(on_sample);
  }
  errno = saved_errno;
}

void note_exit(const SavedRegisters& registers) {
  if (owns_recording()) exit_callers_registers = &registers;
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
