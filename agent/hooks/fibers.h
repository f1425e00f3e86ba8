// What the wrappers of swapcontext and of Boost.Context tell the agent.
#pragma once

#include <ucontext.h>

#include <cstdint>

#include "agent/platform/registers.h"

namespace hperf::agent {

// Call just before the switch. `sp` is the stack pointer of the caller, which `from` will resume, unless that is null.
void note_context_switch(const ucontext_t* from, uintptr_t sp, const ucontext_t& to);

// Just before a switch whose target is unknown.
void note_stack_switch(const Registers& caller);

}  // namespace hperf::agent
