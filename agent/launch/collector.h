// Runs the hperf program where the profiled program cannot see it: no SIGCHLD, and nothing for its `wait` to reap.
#pragma once

#include <initializer_list>

#include "agent/base/fixed_text.h"

namespace hperf::agent {

// Looks beside the agent, or where the install step puts it; never on PATH. Call once, at start-up.
void find_collector();
const Path& collector_path();

struct CollectorOptions {
  long output = -1;  // the descriptor for its stdout, or none
};

enum class CollectorResult {
  kDone,
  kFailed,  // it has said why
  kDied,
  kMissing,
  kNotStarted,
  kConfined,  // the process has changed its user, root or PID namespace, or has a new seccomp filter
};

// Waits for it. Safe in a signal handler.
CollectorResult run_collector(std::initializer_list<const char*> arguments, const CollectorOptions& options = {});

}  // namespace hperf::agent
