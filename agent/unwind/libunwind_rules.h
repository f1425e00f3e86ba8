// Asks libunwind for frame rules, in a way that leaves its host alone. Linked, its _Unwind_* symbols would displace
// libgcc's; its own address space takes the loader's lock and writes to a pipe that the program may have replaced.
#pragma once

#include "agent/unwind/frame_rule.h"

namespace hperf::agent {

// Uses dlopen, so not from within the loader or libc.
bool load_libunwind();
bool is_libunwind_loaded();

// Whether the caller runs on the agent's behalf, with every signal blocked.
bool is_within_libunwind();

// A program may use the same library, which blocks all signals but libc's own while it holds its locks. The handler for
// samples gives the mask that it found.
void note_interrupted_mask(uint64_t mask);
bool may_have_interrupted_libunwind();

// The rule at an instruction, without its module. One thread at a time.
FrameRule derive_frame_rule(uintptr_t instruction);

}  // namespace hperf::agent
