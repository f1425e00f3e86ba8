#include "agent/signals/dispositions.h"

#include "agent/base/memory.h"
#include "agent/base/next.h"
#include "agent/base/signal_mask.h"

namespace hperf::agent {
namespace {

constexpr SignalSet kNotFatal = signal_bit(SIGCHLD) | signal_bit(SIGCONT) | signal_bit(SIGURG) | signal_bit(SIGWINCH) |
                                signal_bit(SIGTSTP) | signal_bit(SIGTTIN) | signal_bit(SIGTTOU);
constexpr SignalSet kRepeatingFaults =
    signal_bit(SIGSEGV) | signal_bit(SIGBUS) | signal_bit(SIGFPE) | signal_bit(SIGILL);
// The relay always wants the signal's details, and resets the handler itself, since it may put a delivery off.
constexpr unsigned kRelayedFlags = SA_SIGINFO | SA_RESETHAND | SA_NODEFER;

}  // namespace

void Dispositions::take_over(SignalHandler fatal, SignalHandler relay) {
  fatal_ = fatal;
  relay_ = relay;
  pid_ = sys(SYS_getpid);
  for (int number = 1; number < NSIG; ++number) adopt(number);
}

void Dispositions::after_fork() {
  lock_ = {};
  if (pid_ == 0 || system_calls_forbidden()) return;
  const bool was_init = pid_ == 1;
  const long pid = sys(SYS_getpid);
  if (was_init || pid == 1) {
    hand_back();
    take_over(fatal_, relay_);
  }
  pid_ = pid;
}

void Dispositions::hand_back() {
  const Locked locked(lock_);
  for (int number = 1; pid_ != 0 && number < NSIG; ++number) {
    struct sigaction action {};
    if (number == SIGKILL || number == SIGSTOP || next().sigaction(number, nullptr, &action) != 0) continue;
    if (action.sa_sigaction != fatal_ && action.sa_sigaction != relay_) continue;
    translate(number, action);
    next().sigaction(number, &action, nullptr);
  }
  store_relaxed(pid_, 0);
}

// A vfork child has dispositions of its own, but shares these tables.
bool Dispositions::is_managed(int number) const {
  return number > 0 && number < NSIG && load_relaxed(pid_) != 0 && sys(SYS_getpid) == pid_;
}

// The kernel drops an init process's signals unless it handles them, so handling one would disturb it.
bool Dispositions::wants_fatal_handler(int number) const {
  return (signal_bit(number) & (pid_ == 1 ? kRepeatingFaults : ~kNotFatal)) != 0;
}

void Dispositions::adopt(int number) {
  struct sigaction action {};
  const bool reserved = number == SIGKILL || number == SIGSTOP || (number > SIGSYS && number < SIGRTMIN);
  if (reserved || next().sigaction(number, nullptr, &action) != 0) return;
  if (action.sa_handler == SIG_IGN || action.sa_sigaction == fatal_ || action.sa_sigaction == relay_) return;
  if (action.sa_handler != SIG_DFL) {
    store_relaxed(handler_flags_[number], action.sa_flags);
    store_release(handlers_[number], action.sa_sigaction);
    action.sa_sigaction = relay_;
    SignalSet& mask = bits_of(action.sa_mask);
    const SignalSet own = (action.sa_flags & SA_NODEFER) != 0 ? 0 : signal_bit(number);
    handler_faults_[number] = mask & kFaultSignals;
    handler_masks_[number] = {(mask | own) & kFaultSignals, (mask | own) & ~kFaultSignals};
    mask &= ~kFaultSignals;
    action.sa_flags = static_cast<int>((action.sa_flags & ~kRelayedFlags) | SA_SIGINFO |
                                       ((own & ~kFaultSignals) == 0 ? SA_NODEFER : 0));
  } else if (wants_fatal_handler(number)) {
    defaults_[number] = action;
    action.sa_sigaction = fatal_;
    action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    sigfillset(&action.sa_mask);
  } else {
    return;
  }
  next().sigaction(number, &action, nullptr);
}

void Dispositions::translate(int number, struct sigaction& action) const {
  if (action.sa_handler == SIG_DFL) return;
  if (action.sa_sigaction == fatal_) {
    action = defaults_[number];
  } else if (action.sa_sigaction == relay_) {
    action.sa_sigaction = handlers_[number];
    bits_of(action.sa_mask) |= handler_faults_[number];
    action.sa_flags = static_cast<int>((action.sa_flags & ~kRelayedFlags) | (handler_flags_[number] & kRelayedFlags));
  }
}

SignalHandler Dispositions::claim_handler(int number) {
  SignalHandler handler = load_acquire(handlers_[number]);
  if ((load_relaxed(handler_flags_[number]) & SA_RESETHAND) == 0) return handler;
  change(number, [&] {
    struct sigaction action {};
    next().sigaction(number, nullptr, &action);
    translate(number, action);
    if (action.sa_handler == SIG_DFL) handler = nullptr;  // another thread had the one delivery
    action.sa_handler = SIG_DFL;
    next().sigaction(number, &action, nullptr);
  });
  return handler;
}

bool Dispositions::is_fatal(int number) const {
  struct sigaction action {};
  return is_managed(number) && next().sigaction(number, nullptr, &action) == 0 && action.sa_sigaction == fatal_;
}

void Dispositions::restore_default(int number) {
  const struct sigaction action {};
  next().sigaction(number, &action, nullptr);
}

}  // namespace hperf::agent
