#pragma once

#include "collector/capture/capture.h"

namespace hperf::capture {

// For each thread that waits for a lock with no time limit, finds the threads that hold it.
void find_lock_holders(Capture& capture);

}  // namespace hperf::capture
