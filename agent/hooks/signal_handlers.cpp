#include "agent/hooks/signal_handlers.h"

#include <cerrno>
#include <cstdlib>
#include <utility>

#include "agent/hooks/wait_hooks.h"
#include "agent/process/ending.h"
#include "agent/process/image.h"
#include "agent/process/threads.h"
#include "agent/signals/alternate_stack.h"
#include "agent/signals/dispositions.h"
#include "agent/signals/hold.h"

namespace hperf::agent {
namespace {

void end_by_signal(const siginfo_t& info, ucontext_t& interrupted) {
  const int number = info.si_signo;
  if (sys(SYS_getpid) == 1 && !is_fault(number, info)) return;  // an init process would not have got it
  change_signal_mask(SIG_BLOCK, ~SignalSet{0});
  const uint8_t mode = tls.mode;
  enter_agent(mode);
  finish_process(format::Ending::kSignal, number, stop_point_at(interrupted));
  tls.mode = mode;  // a vfork child's is its parent's
  g_dispositions.restore_default(number);
  if (!send_to_own_thread(info)) sys(SYS_tgkill, sys(SYS_getpid), sys(SYS_gettid), number);
  // No other handler may get in first, and sigsuspend may be about to block this signal again.
  bits_of(interrupted.uc_sigmask) = ~signal_bit(number);
}

// When its handler returns, abort resets the signal from within libc, where no wrapper sees it.
bool was_raised_by_abort(const ucontext_t& interrupted) {
  constexpr int kFramesOfRaise = 6;
  const InsideAgent inside;
  if (inside.is_nested() || current_thread() == nullptr) return false;
  Registers frame = registers_of(interrupted);
  tls.context->walker.begin(frame.sp);
  for (int depth = 0; depth < kFramesOfRaise; ++depth) {
    const FrameRule rule = g_rules.rule_at(frame.ip);
    if (frame.ip - 1 - rule.function_offset == reinterpret_cast<uintptr_t>(&abort)) return true;
    if (!tls.context->walker.step(frame, rule)) break;
  }
  return false;
}

SignalHandler claim_handler(int number) {
  const InsideAgent inside;
  const int saved_errno = errno;
  const SignalHandler handler = g_dispositions.claim_handler(number);
  errno = saved_errno;
  return handler;
}

void run_programs_handler(int number, siginfo_t* info, void* context) {
  auto& interrupted = *static_cast<ucontext_t*>(context);
  const bool in_agent = is_inside_agent();
  // A fault cannot wait. In a hook it is most likely a stack overflow, whose handler will not return.
  if (in_agent && is_fault(number, *info)) tls.mode &= ~kInside;
  if (!in_agent) release_held_on_return(interrupted);

  const SignalHandler handler = claim_handler(number);
  if (handler == nullptr) {
    if ((signal_bit(number) & kFaultSignals) != 0) change_signal_mask(SIG_BLOCK, signal_bit(number));
    send_to_own_thread(*info);
    return;
  }
  const format::OpenWait wait = suspend_wait(interrupted);
  const long pid_before = g_image.pid;
  const FaultMask mask_before = g_fault_mask;
  if (const FaultMask more = g_dispositions.faults_blocked_by_handler(number); more.noted != 0)
    g_fault_mask = {more.noted | mask_before.blocked_under(bits_of(interrupted.uc_sigmask)), more.others};
  const HandlerStack stack(interrupted);
  const AddressRange stack_before = tls.context != nullptr ? tls.context->calls.machine.side_stack() : AddressRange{};
  if (tls.context != nullptr && stack.range().size != 0) tls.context->calls.machine.set_side_stack(stack.range());
  const bool in_allocator = std::exchange(tls.in_allocator, false);

  handler(number, info, context);

  tls.in_allocator = in_allocator;
  if (tls.context != nullptr) tls.context->calls.machine.set_side_stack(stack_before);
  g_fault_mask = mask_before;
  if (g_image.pid == pid_before) resume_wait(wait);
  if (in_agent) enter_agent();
  if (number == SIGABRT && !system_calls_forbidden() && was_raised_by_abort(interrupted))
    end_by_signal(*info, interrupted);
}

}  // namespace

void on_fatal_signal(int, siginfo_t* info, void* context) {
  auto& interrupted = *static_cast<ucontext_t*>(context);
  if (!keep_pending_if_blocked(*info, interrupted)) end_by_signal(*info, interrupted);
}

void relay_signal(int number, siginfo_t* info, void* context) {
  auto& interrupted = *static_cast<ucontext_t*>(context);
  if (keep_pending_if_blocked(*info, interrupted)) return;
  if ((g_fault_mask.blocked_under(bits_of(interrupted.uc_sigmask)) & signal_bit(number)) != 0)
    return end_by_signal(*info, interrupted);  // the kernel would not have run its handler
  const bool can_wait = !is_fault(number, *info) && number != SIGABRT;
  if (is_inside_agent() && can_wait && hold_signal(*info, interrupted)) return;

  // A handler that was installed by a raw system call may call this one, as the one that it replaced.
  const Registers caller = caller_registers();
  const bool from_kernel = caller.sp + kSignalContextOffset == reinterpret_cast<uintptr_t>(context);
  const HandlerPlace place = from_kernel ? place_for_handler(interrupted) : HandlerPlace{};
  switch (place.kind) {
    case HandlerPlace::Kind::kWhereItIs: return run_programs_handler(number, info, context);
    case HandlerPlace::Kind::kElsewhere:
      deliver_on_stack(run_programs_handler, info, &interrupted, caller.ip, place.frame_end, place.top);
    case HandlerPlace::Kind::kNoRoom:
      info->si_signo = SIGSEGV;
      info->si_code = SI_KERNEL;
      return end_by_signal(*info, interrupted);
  }
}

}  // namespace hperf::agent
