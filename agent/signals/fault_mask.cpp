#include "agent/signals/fault_mask.h"

#include "agent/base/memory.h"
#include "agent/base/next.h"
#include "agent/signals/dispositions.h"

namespace hperf::agent {
namespace {

// glibc keeps 32 and 33 for itself.
constexpr SignalSet kNeverBlocked = signal_bit(SIGKILL) | signal_bit(SIGSTOP) | signal_bit(32) | signal_bit(33);

// Words of a sigset_t that neither the kernel nor glibc uses.
constexpr size_t kTagWord = 8, kNotedWord = 9, kOthersWord = 10;
constexpr uint64_t kTag = 0x6b73616d'66726570;

void note(SignalSet programs_mask) {
  g_fault_mask = {programs_mask & kFaultSignals, programs_mask & ~kFaultSignals & ~kNeverBlocked};
}

}  // namespace

int change_programs_mask(int how, const sigset_t* set, sigset_t* before) {
  const bool hides = g_dispositions.sees_faults() && how != SIG_UNBLOCK;
  const SignalSet wanted = set != nullptr ? bits_of(*set) : 0;
  sigset_t given{}, old{};
  bits_of(given) = hides ? wanted & ~kFaultSignals : wanted;
  if (const int error = next().pthread_sigmask(how, set != nullptr ? &given : nullptr, &old)) return error;

  const SignalSet was = bits_of(old) | g_fault_mask.blocked_under(bits_of(old));
  if (set != nullptr) note(how == SIG_SETMASK ? wanted : how == SIG_BLOCK ? was | wanted : was & ~wanted);
  if (before != nullptr) bits_of(*before) = was;
  return 0;
}

void unblock_faults() {
  if (!g_dispositions.sees_faults()) return;
  const SignalSet mask = change_signal_mask(SIG_BLOCK, 0);
  if ((mask & kFaultSignals) == 0) return;
  note(mask);
  change_signal_mask(SIG_UNBLOCK, kFaultSignals);
}

SignalSet block_noted_faults() {
  if (g_fault_mask.noted == 0 || system_calls_forbidden()) return 0;
  const SignalSet mask = change_signal_mask(SIG_BLOCK, 0);
  const SignalSet faults = g_fault_mask.blocked_under(mask) & ~mask;
  change_signal_mask(SIG_BLOCK, faults);
  return faults;
}

bool keep_pending_if_blocked(const siginfo_t& info, ucontext_t& interrupted) {
  const SignalSet bit = signal_bit(info.si_signo);
  SignalSet& mask = bits_of(interrupted.uc_sigmask);
  if (is_fault(info.si_signo, info) || (g_fault_mask.blocked_under(mask) & bit) == 0) return false;
  change_signal_mask(SIG_BLOCK, bit);
  mask |= bit;
  const long pid = sys(SYS_getpid);
  if (info.si_code == SI_TKILL) return send_to_own_thread(info);
  // Only the main thread may pass on who sent it.
  return sys(SYS_rt_sigqueueinfo, pid, info.si_signo, &info) == 0 || sys(SYS_kill, pid, info.si_signo) == 0;
}

void save_fault_mask(sigset_t& saved) {
  saved.__val[kTagWord] = kTag;
  saved.__val[kNotedWord] = g_fault_mask.noted;
  saved.__val[kOthersWord] = g_fault_mask.others;
}

void restore_fault_mask(const sigset_t& saved) {
  const bool is_ours = saved.__val[kTagWord] == kTag;
  g_fault_mask = is_ours ? FaultMask{saved.__val[kNotedWord], saved.__val[kOthersWord]} : FaultMask{};
}

}  // namespace hperf::agent
