// Go, and others that call the kernel's execve themselves, pass no HPERF_RUN on. Their children find it in the parent's
// recording.
#pragma once

#include <string_view>

namespace hperf::agent {

// Empty if the parent has no recording that this process may read.
std::string_view run_variable_of_parent();

}  // namespace hperf::agent
