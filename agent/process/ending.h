// The ways in which an image ends, and the collection of its reports. All of it is safe in a signal handler.
#pragma once

#include "agent/format/recording.h"

namespace hperf {

// The process is about to die. Returns whether its other threads were frozen, after which nothing may wait for them.
bool finish_process(format::Ending ending, int code);

// The reports are written before an exec, since the new program may not load the agent, and withdrawn if it fails.
class ExecAttempt {
 public:
  explicit ExecAttempt(char* const* environment);
  ExecAttempt(const ExecAttempt&) = delete;
  ExecAttempt& operator=(const ExecAttempt&) = delete;
  ~ExecAttempt();

 private:
  bool began_ = false;
  bool reported_ = false;
};

// Writes the reports so far into a subfolder. Returns whether it did.
bool write_snapshot(const char* prefix);

// Call just before the program installs a seccomp filter, or forbids the cycle counter.
void prepare_for_seccomp();
void prepare_for_clock_ban();

}  // namespace hperf
