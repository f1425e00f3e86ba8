// Standing between a command and its caller without either noticing.
#pragma once

#include <sys/types.h>

#include <span>
#include <string>
#include <vector>

namespace hperf::launch {

struct ChildOutcome {
  pid_t pid;
  int wait_status;
  bool started;  // if not, it has said why, and its status is a shell's 126 or 127
};

// Passes on the signals that are sent to us alone until the command ends. They stay blocked afterwards, but for SIGINT.
// `arguments` are main's.
ChildOutcome run_child(const std::vector<std::string>& command, std::span<char* const> arguments);

[[noreturn]] void die_of(int signal);

}  // namespace hperf::launch
