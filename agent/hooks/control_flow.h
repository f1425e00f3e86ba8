// Jumps, catches and unloading: the events that move the stack or the code under the hooks.
#pragma once

#include <setjmp.h>

#include "agent/platform/cpu.h"

namespace hperf::agent {

struct ThreadContext;

// Closes the calls that a jump to `target` ends. Call inside the agent.
void jump_to(ThreadContext& thread, Registers target);

// With -fno-builtin, clang inlines even a function that calls setjmp.
void note_setjmp();
void note_longjmp(const __jmp_buf_tag& target);
// `catcher` is the frame that called __cxa_begin_catch.
void note_catch(const void* exception, Registers catcher);

// While this lives, code may be unloaded and its addresses used again, so nothing is remembered by address alone.
class Unloading {
 public:
  Unloading();
  Unloading(const Unloading&) = delete;
  Unloading& operator=(const Unloading&) = delete;
  ~Unloading();
};

}  // namespace hperf::agent
