// The kernel holds the agent's handlers, and the program sees its own. A signal that would end the process goes to
// `fatal` first, and each handler of the program is reached through `relay`.
//
// Invariant: for each signal the kernel has SIG_IGN, a harmless default, `fatal` or `relay`, and `translate` gives back
// exactly what the program set. The tables change only under the lock, inside the agent; handlers read them without it.
#pragma once

#include <csignal>

#include "agent/base/brief_lock.h"
#include "agent/platform/signal_frame.h"
#include "agent/signals/fault_mask.h"

namespace hperf::agent {

class Dispositions {
 public:
  void take_over(SignalHandler fatal, SignalHandler relay);
  // Puts the program's own dispositions back for good.
  void hand_back();
  void after_fork();

  // Call inside the agent. `change` is the program's own call, such as to sigaction or signal.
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
  bool sees_faults() const { return load_relaxed(pid_) != 0; }
  // The faults that the signal's handler blocks, which the kernel is not told.
  FaultMask faults_blocked_by_handler(int number) const { return handler_masks_[number]; }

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
  SignalSet handler_faults_[NSIG] = {};  // in its own sa_mask
  FaultMask handler_masks_[NSIG] = {};
};

inline Dispositions g_dispositions;

}  // namespace hperf::agent
