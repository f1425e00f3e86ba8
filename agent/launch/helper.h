// A helper is a process that shares the program's memory, but has descriptors, limits and signal handlers of its own.
// It has no exit signal, so the program cannot see it. It uses raw system calls only.
#pragma once

namespace hperf::agent {

// Waits for its end. Call with all signals blocked. False if it could not be started.
bool run_helper(int (*work)(void*), void* argument, char* stack_top);

// These are for the helper.
// The program's soft limits are meant for the program.
void lift_limits();
// So that it leaves no core dump.
void exit_on_faults();

}  // namespace hperf::agent
