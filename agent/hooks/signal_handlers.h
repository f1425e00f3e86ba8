// The two handlers that the kernel knows.
#pragma once

#include <csignal>

namespace hperf::agent {

// Writes the reports, and then lets the signal end the process where it struck.
void on_fatal_signal(int number, siginfo_t* info, void* context);
// Runs the program's own handler.
void relay_signal(int number, siginfo_t* info, void* context);

}  // namespace hperf::agent
