// The kernel's signal mask, one bit a signal.
#pragma once

#include <csignal>
#include <cstdint>
#include <ctime>

#include "agent/platform/syscall.h"

namespace hperf::agent {

using SignalSet = uint64_t;

constexpr SignalSet signal_bit(int number) { return SignalSet{1} << (number - 1); }

// The kernel's part of libc's larger set.
inline SignalSet& bits_of(sigset_t& set) { return set.__val[0]; }
inline SignalSet bits_of(const sigset_t& set) { return set.__val[0]; }

// Returns the mask before.
inline SignalSet change_signal_mask(int how, SignalSet set) {
  SignalSet before = 0;
  sys(SYS_rt_sigprocmask, how, &set, &before, sizeof set);
  return before;
}

// Takes one pending instance of a blocked signal, if there is one.
inline bool take_pending_signal(int number, siginfo_t* info) {
  const SignalSet set = signal_bit(number);
  const timespec at_once{};
  return sys(SYS_rt_sigtimedwait, &set, info, &at_once, sizeof set) == number;
}

inline bool send_to_own_thread(const siginfo_t& info) {
  return sys(SYS_rt_tgsigqueueinfo, sys(SYS_getpid), sys(SYS_gettid), info.si_signo, &info) == 0;
}

class SignalsBlocked {
 public:
  SignalsBlocked() : before_(change_signal_mask(SIG_BLOCK, ~SignalSet{0})) {}
  SignalsBlocked(const SignalsBlocked&) = delete;
  SignalsBlocked& operator=(const SignalsBlocked&) = delete;
  ~SignalsBlocked() { change_signal_mask(SIG_SETMASK, before_); }

 private:
  SignalSet before_;
};

}  // namespace hperf::agent
