// Without the agent, a process's other threads stop the moment that it ends. They must not run on, into destroyed
// objects, while the reports are written.
#pragma once

namespace hperf::agent {

void prepare_freeze();
// For a helper with descriptors of its own: stops, for good, all threads but the one that called prepare_freeze.
void freeze_other_threads();

[[noreturn]] void sleep_for_good();

}  // namespace hperf::agent
