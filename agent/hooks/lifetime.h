// Ties the agent into the process: its exit, its forks and its signals.
#pragma once

#include <pthread.h>

#include "agent/platform/cpu.h"

namespace hperf::agent {

// Exit handlers run in reverse order, so ours must be the first to be registered. It may be called many times.
void register_exit_handlers();

// For the agent's constructor, and for whatever ends or replaces the process before that.
void complete_start();

// For exit and quick_exit, whose wrappers keep the registers until the end.
void note_exit(const SavedRegisters& registers);
void note_quick_exit(int status);
void note_thread_name(pthread_t thread, const char* name);

// Call just before the program installs a seccomp filter.
void before_seccomp();

}  // namespace hperf::agent
