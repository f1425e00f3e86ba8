// The open calls of the fibers that are not running. A paused fiber's calls are closed, so that they collect no time,
// and are opened again, as inherited, under whichever call resumes it, on whichever thread.
//
// They are not kept on the fiber's stack, since a program may resume one context twice, and would then return through
// frames of ours that are gone.
#pragma once

#include <cstdint>

#include "agent/calls/thread_calls.h"

namespace hperf::agent {

struct FiberPlace {
  uintptr_t sp;  // where it goes on, if that is known
  AddressRange stack;
};

// Closes the innermost `count` calls. `key` is an address that the fiber is known by; with 0 they are not kept.
void pause_fiber(ThreadCalls& calls, size_t count, uintptr_t key, const FiberPlace& place, format::Ticks now);
// Does nothing, and returns false, unless the fiber was paused with that `sp`. Its stack becomes the side stack.
bool resume_fiber(ThreadCalls& calls, uintptr_t key, uintptr_t sp, format::Ticks now);

// The names of scopes lie in the recording, so a forked child starts afresh.
void forget_paused_fibers();

}  // namespace hperf::agent
