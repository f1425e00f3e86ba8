// How a run reaches the programs that it starts. The process's own environment is never changed: programs write their
// titles over it, and read what lies behind it. HPERF_RUN is added only to what is handed to the kernel.
#pragma once

#include <cstddef>
#include <span>

namespace hperf::agent {

// Keeps the HPERF_ variables that the process started with. Call once, at start-up.
void remember_own_variables();

// Whether a program that gets this environment loads the agent.
bool loads_agent(char* const* environment);

// Room for the pointers of extend_environment, or 0 if the environment needs nothing.
size_t extended_environment_size(char* const* environment);
// Adds HPERF_RUN and, where the program has cleared them all, the settings.
void extend_environment(char* const* environment, std::span<char*> extended);

// system, popen and wordexp pass on `environ`. While this lives, that is an extended copy.
class ExtendedEnviron {
 public:
  ExtendedEnviron();
  ExtendedEnviron(const ExtendedEnviron&) = delete;
  ExtendedEnviron& operator=(const ExtendedEnviron&) = delete;
  ~ExtendedEnviron();

  static void after_fork();

 private:
  bool counted_ = false;
};

}  // namespace hperf::agent
