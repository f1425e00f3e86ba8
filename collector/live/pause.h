// `hperf pause` and `hperf resume`. See agent/recording/control.h.
#pragma once

#include <cstdint>

namespace hperf::live {

// It has taken effect on return, and does nothing if the process is in that state already. Throws InputError.
void set_paused(uint32_t pid, bool paused);

}  // namespace hperf::live
