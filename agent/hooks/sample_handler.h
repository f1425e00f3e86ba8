#pragma once

#include <ucontext.h>

#include <csignal>

namespace hperf::agent {

// It runs on the agent's alternate stack with all signals blocked, between any two instructions of the thread.
void on_sample(const siginfo_t& info, const ucontext_t& interrupted);

}  // namespace hperf::agent
