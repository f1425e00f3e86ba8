#pragma once

#include "collector/model/profile.h"

namespace hperf::input {

// Drops what lies before the thread's `start_ns`. A call that was open then begins there, as an inherited one.
// The thread comes with all the events since then in `dropped_events`, and those that it keeps move to `events`.
void cut_timeline(Thread& thread);

}  // namespace hperf::input
