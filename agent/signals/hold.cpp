#include "agent/signals/hold.h"

#include "agent/calls/hook_state.h"

namespace hperf::agent {
namespace {

// Real-time signals keep their order, so those already queued go round behind this one.
bool send_to_front(const siginfo_t& info) {
  siginfo_t marker{};
  marker.si_signo = info.si_signo;
  marker.si_code = SI_QUEUE;
  marker.si_ptr = &marker;
  if (!send_to_own_thread(marker)) return false;
  const bool sent = send_to_own_thread(info);
  for (siginfo_t queued{}; take_pending_signal(info.si_signo, &queued) && queued.si_ptr != &marker;)
    send_to_own_thread(queued);
  return sent;
}

}  // namespace

bool hold_signal(const siginfo_t& info, ucontext_t& interrupted) {
  const SignalSet bit = signal_bit(info.si_signo);
  const SignalSet before = change_signal_mask(SIG_BLOCK, bit);  // with SA_NODEFER it is not blocked yet
  if (!(info.si_signo > SIGSYS ? send_to_front(info) : send_to_own_thread(info))) {
    change_signal_mask(SIG_SETMASK, before);
    return false;
  }
  sigaddset(&interrupted.uc_sigmask, info.si_signo);
  atomic_or(tls.held_signals, bit);
  return true;
}

void release_held_on_return(ucontext_t& interrupted) {
  const SignalSet held = __atomic_fetch_and(&tls.held_signals, kHeldCancellation, __ATOMIC_RELAXED);
  bits_of(interrupted.uc_sigmask) &= ~held;
}

}  // namespace hperf::agent
