// A fault whose signal is blocked kills the process at once, with no word of what happened. So where the program blocks
// those signals the agent only notes that, and the kernel goes on delivering them.
#pragma once

#include <setjmp.h>
#include <ucontext.h>

#include "agent/base/signal_mask.h"

namespace hperf::agent {

inline constexpr SignalSet kFaultSignals = signal_bit(SIGSEGV) | signal_bit(SIGBUS) | signal_bit(SIGFPE) |
                                           signal_bit(SIGILL) | signal_bit(SIGTRAP) | signal_bit(SIGSYS);

// Whether the instruction that the thread was running caused it.
inline bool is_fault(int number, const siginfo_t& info) {
  return info.si_code > 0 && (signal_bit(number) & kFaultSignals) != 0;
}

struct FaultMask {
  SignalSet noted;  // blocked, as far as the program knows
  // What was really blocked with them. A raw system call may change the mask unseen, and then the note no longer holds.
  SignalSet others;

  SignalSet blocked_under(SignalSet kernel_mask) const { return (kernel_mask & others) == others ? noted : 0; }
};

inline thread_local constinit FaultMask g_fault_mask{};

// pthread_sigmask, as the program would find it without the agent.
int change_programs_mask(int how, const sigset_t* set, sigset_t* before);
// For a thread that has inherited its mask.
void unblock_faults();
// Has the kernel block what was only noted. Returns those signals.
SignalSet block_noted_faults();

// While this lives, the kernel's mask is the program's, for a new thread or program to inherit.
class InheritableMask {
 public:
  InheritableMask() : blocked_(block_noted_faults()) {}
  InheritableMask(const InheritableMask&) = delete;
  InheritableMask& operator=(const InheritableMask&) = delete;
  ~InheritableMask() {
    if (blocked_ != 0) change_signal_mask(SIG_UNBLOCK, blocked_);
  }

 private:
  SignalSet blocked_;
};

// Call from the handler. A signal that was sent, and that the program has blocked, is made to wait as it would have.
bool keep_pending_if_blocked(const siginfo_t& info, ucontext_t& interrupted);

// A saved mask has room for far more signals than there are, so the note travels with it.
void save_fault_mask(sigset_t& saved);
void restore_fault_mask(const sigset_t& saved);

}  // namespace hperf::agent
