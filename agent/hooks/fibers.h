// Fibers of swapcontext. A paused fiber's open calls are closed, so that they collect no time, and are opened again, as
// inherited, under whichever call resumes it.
#pragma once

#include <ucontext.h>

#include <cstdint>

namespace hperf::agent {

// Call just before the switch. `sp` is the stack pointer of the caller, which `from` will resume, unless that is null.
void note_context_switch(const ucontext_t* from, uintptr_t sp, const ucontext_t& to);

}  // namespace hperf::agent
