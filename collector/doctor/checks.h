// What `hperf doctor` finds out. Each check tries the real thing, as the calling user.
#pragma once

#include <string>

#include "collector/doctor/finding.h"

namespace hperf::doctor {

Findings check_clock_and_kernel();
Findings check_counters();

// Runs `hperf doctor` again under the preload, with kInstrumentedLoopFlag, and reads the report that it leaves.
Findings check_agent();
inline constexpr char kInstrumentedLoopFlag[] = "--instrumented-loop";

// Takes a path, or a name to look up in PATH. Never runs the program. Throws InputError if it cannot be read.
Findings check_program(const std::string& name);

}  // namespace hperf::doctor
