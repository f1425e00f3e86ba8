// The trial run of `hperf doctor`: the only code of this program that calls the hooks.
#pragma once

#include <cstddef>

namespace hperf::doctor {

// It also allocates one block of this size, below so many frames that call no hook.
inline constexpr size_t kTrialBlockBytes = 12'345;
inline constexpr int kTrialStackDepth = 5;

// It ends with 50 ms of work, which is five samples at the slowest tick.
void run_instrumented_loop();

}  // namespace hperf::doctor
