// What the agent does just before the program locks itself in.
#pragma once

#include <sys/types.h>

namespace hperf::agent {

// The run's folder may be out of reach afterwards.
void prepare_for_new_user(uid_t effective_user);
void prepare_for_new_root();

// Any system call may be fatal afterwards.
void prepare_for_seccomp();
void prepare_for_clock_ban();

}  // namespace hperf::agent
