// Which parts of threads' stacks are still in use when the process ends.
#pragma once

#include <ucontext.h>

#include "agent/leaks/written_memory.h"
#include "agent/platform/cpu.h"

namespace hperf::agent {

// Where the calling thread stops for good.
struct StopPoint {
  uintptr_t registers;  // where they are saved, on the present stack. From there on up it is in use
  uintptr_t sp;         // of the program's code, which a signal may have interrupted on another stack
};

// The registers must stay where they are.
inline StopPoint stop_point_at(const SavedRegisters& registers) {
  return {reinterpret_cast<uintptr_t>(&registers), reinterpret_cast<uintptr_t>(&registers)};
}
StopPoint stop_point_at(const ucontext_t& interrupted);

struct ThreadRoots {
  const ThreadRoots* next;
  long tid;
  uintptr_t pointers[2];      // that only the thread's registers may hold
  AddressRange signal_stack;  // what is in use of the agent's
  AddressRange dead_stack;
  bool is_reallocating;
};

// Of the calling thread. `is_on_fiber` matters because a fiber's stack may lie within the thread's own.
ThreadRoots own_roots(StopPoint point, bool is_on_fiber);

// libc keeps the stacks that it has made for later threads, with what was left on them.
void note_stack_is_libcs();
void note_stack_is_dead();
void list_ended_threads_stacks(WrittenMemory& memory, ScratchList<AddressRange>& dead);
void unlock_ended_threads_stacks();

// The agent's own data is not searched, except for this: the arguments that it holds for threads yet to start.
inline AddressRange g_start_arguments;

}  // namespace hperf::agent
