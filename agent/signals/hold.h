// A handler that ran inside a hook would find the thread's records half changed, and might never return to them. So a
// signal that arrives there is sent again, blocked, and the hook unblocks it as it leaves.
#pragma once

#include <ucontext.h>

#include <csignal>

namespace hperf::agent {

// Call from the signal's handler. False if it could not be queued again.
bool hold_signal(const siginfo_t& info, ucontext_t& interrupted);
// For a handler that has come between a hook's end and its unblocking. Its return would block those signals again.
void release_held_on_return(ucontext_t& interrupted);

}  // namespace hperf::agent
