#include "agent/hooks/signal_handlers.h"

#include <cerrno>
#include <cstdlib>
#include <utility>

#include "agent/process/ending.h"
#include "agent/process/image.h"
#include "agent/process/threads.h"
#include "agent/signals/dispositions.h"
#include "agent/signals/hold.h"

namespace hperf {
namespace {

// When its handler returns, abort resets the signal from within libc, where no wrapper sees it.
bool was_raised_by_abort(const ucontext_t& interrupted) {
  constexpr int kFramesOfRaise = 6;
  const Busy busy;
  if (busy.is_nested() || current_thread() == nullptr) return false;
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
  const Busy busy;
  const int saved_errno = errno;
  const SignalHandler handler = g_dispositions.claim_handler(number);
  errno = saved_errno;
  return handler;
}

// Returns the range that it replaced.
AddressRange note_handler_stack(const stack_t& alternate, uintptr_t sp) {
  if (tls.context == nullptr) return {};
  const AddressRange before = tls.context->calls.guest_stack();
  const AddressRange stack{reinterpret_cast<uintptr_t>(alternate.ss_sp), alternate.ss_size};
  if (stack.contains(sp)) tls.context->calls.set_guest_stack(stack);
  return before;
}

}  // namespace

void on_fatal_signal(int number, siginfo_t* info, void* context) {
  if (sys(SYS_getpid) == 1 && !is_fault(number, *info)) return;  // an init process would not have got it
  const uint8_t gate = tls.gate;
  close_gate(gate);
  finish_process(format::Ending::kSignal, number);
  tls.gate = gate;  // a vfork child's is its parent's
  g_dispositions.restore_default(number);
  if (!send_to_own_thread(*info)) sys(SYS_tgkill, sys(SYS_getpid), sys(SYS_gettid), number);
  // No other handler may get in first, and sigsuspend may be about to block this signal again.
  *reinterpret_cast<SignalSet*>(&static_cast<ucontext_t*>(context)->uc_sigmask) = ~signal_bit(number);
}

void relay_signal(int number, siginfo_t* info, void* context) {
  auto& interrupted = *static_cast<ucontext_t*>(context);
  const bool in_agent = (tls.gate & kBusy) != 0;
  const bool fault = is_fault(number, *info);
  if (in_agent && !fault && number != SIGABRT && hold_signal(*info, interrupted)) return;
  // A fault cannot wait. In a hook it is most likely a stack overflow, whose handler will not return.
  if (in_agent && fault) tls.gate &= ~kBusy;

  if (!in_agent) release_held_on_return(interrupted);

  const SignalHandler handler = claim_handler(number);
  if (handler == nullptr) {
    send_to_own_thread(*info);
    return;
  }
  const AddressRange guest_stack = note_handler_stack(interrupted.uc_stack, reinterpret_cast<uintptr_t>(&handler));
  const bool in_allocator = std::exchange(tls.in_allocator, false);
  handler(number, info, context);
  tls.in_allocator = in_allocator;
  if (tls.context != nullptr) tls.context->calls.set_guest_stack(guest_stack);
  if (in_agent) close_gate(tls.gate);

  if (number == SIGABRT && !is_sealed() && was_raised_by_abort(interrupted)) on_fatal_signal(number, info, context);
}

}  // namespace hperf
