// What a new program inherits, however it is started.
#pragma once

#include <alloca.h>

#include <cerrno>

#include "agent/base/memory.h"
#include "agent/calls/hook_state.h"
#include "agent/process/child_environment.h"
#include "agent/signals/fault_mask.h"

namespace hperf::agent {

// `start(environment)` returns 0 or an errno value, if it returns.
template <class Start>
int start_program(char* const* environment, Start start) {
  // The caller may be a vfork child, whose mappings would stay its parent's for good.
  constexpr size_t kMostOnStack = 512;
  const InheritableMask mask;
  const size_t size = extended_environment_size(environment);
  if (size == 0) return start(environment);
  char** extended = nullptr;
  if (size <= kMostOnStack) {
    extended = static_cast<char**>(alloca(size * sizeof *extended));
  } else {
    const InsideAgent inside;
    extended = allocate_array<char*>(size);
  }
  if (extended == nullptr) return start(environment);
  extend_environment(environment, {extended, size});
  const int error = start(extended);
  if (size > kMostOnStack) {
    const InsideAgent inside;
    release_array(extended, size);
  }
  return error == E2BIG ? start(environment) : error;
}

}  // namespace hperf::agent
