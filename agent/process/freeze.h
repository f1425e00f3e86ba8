// Without the agent, a process's other threads stop the moment that it ends. They must not run on, into destroyed
// objects, while it is searched for leaks and its reports are written.
#pragma once

#include "agent/leaks/thread_roots.h"

namespace hperf::agent {

// For the thread that ends the process, before it starts a helper for one of the next two.
void prepare_freeze();

// Stops all other threads for good, and waits for them. They stop outside the agent's code. False if some did not.
bool freeze_other_threads(long pid, long own_tid);
bool is_only_thread(long pid, long own_tid);

const ThreadRoots* frozen_threads();
ThreadRoots roots_of_own_thread(StopPoint point);

// For a thread that waits with its signals blocked, and so must stop itself.
void stop_if_freezing(StopPoint point);

}  // namespace hperf::agent
