// A vfork child runs on its parent's thread and records there. It leaves its calls open when it execs or exits, and
// they would collect the parent's time.
#pragma once

#include <span>

#include "agent/calls/saved_calls.h"

namespace hperf::agent {

void note_vfork();
// Does nothing in any other process. Saves the calls that fit, and returns those.
std::span<SavedFrame> close_vfork_calls(std::span<SavedFrame> room);
// After an exec that failed.
void reopen_vfork_calls(std::span<const SavedFrame> calls);

}  // namespace hperf::agent
