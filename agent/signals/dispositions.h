// The kernel holds the agent's handlers, and the program sees its own. A signal that would end the process goes to
// `fatal` first, and each handler of the program is reached through `relay`.
#pragma once

#include <csignal>

#include "agent/base/brief_lock.h"

namespace hperf {

using SignalHandler = void (*)(int, siginfo_t*, void*);

class Dispositions {
 public:
  void take_over(SignalHandler fatal, SignalHandler relay);
  // Puts the program's own dispositions back for good.
  void hand_back();
  void after_fork();

  // Call with the gate busy. `change` is the program's own call, such as to sigaction or signal.
  template <class Change>
  void change(int number, Change change) {
    if (!is_managed(number)) return change();
    const Locked locked(lock_);
    change();
    adopt(number);
  }
  // Turns what the kernel reported into what the program set. Call it within `change`.
  void translate(int number, struct sigaction& action) const;

  // The handler for one delivery; with SA_RESETHAND, only the first gets it. Null: the default action applies.
  SignalHandler claim_handler(int number);
  void restore_default(int number);
  bool is_fatal(int number) const;

 private:
  bool is_managed(int number) const;
  bool wants_fatal_handler(int number) const;
  void adopt(int number);

  BriefLock lock_;
  long pid_ = 0;
  SignalHandler fatal_ = nullptr;
  SignalHandler relay_ = nullptr;
  struct sigaction defaults_[NSIG] = {};  // as the kernel reported them before `fatal` went in
  SignalHandler handlers_[NSIG] = {};
  int handler_flags_[NSIG] = {};
};

inline Dispositions g_dispositions;

// Whether the instruction that the thread was running caused it.
inline bool is_fault(int number, const siginfo_t& info) {
  return info.si_code > 0 && (number == SIGSEGV || number == SIGBUS || number == SIGFPE || number == SIGILL ||
                              number == SIGTRAP || number == SIGSYS);
}

}  // namespace hperf
