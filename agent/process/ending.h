// The ways in which an image ends, and the collection of its reports. All of it is safe in a signal handler.
#pragma once

#include <string_view>

#include "agent/format/recording.h"
#include "agent/leaks/thread_roots.h"

namespace hperf::agent {

// The process is about to die. Returns whether its other threads were frozen, after which nothing may wait for them.
bool finish_process(format::Ending ending, int code, StopPoint point);

// The reports are written before an exec, since the new program may not load the agent, and withdrawn if it fails.
class ExecAttempt {
 public:
  explicit ExecAttempt(bool run_goes_on);
  ExecAttempt(const ExecAttempt&) = delete;
  ExecAttempt& operator=(const ExecAttempt&) = delete;
  ~ExecAttempt();

 private:
  bool began_ = false;
  bool reported_ = false;
};

// Writes the reports so far into a subfolder. Returns whether it did.
bool write_snapshot(const char* prefix);

// Not in a vfork child, whose recording is the parent's, and not once system calls are forbidden.
bool owns_recording();
// Says why the reports will not be written at the end, if there are to be any, and how to get them.
void announce_late_reports(std::string_view cause);

}  // namespace hperf::agent
