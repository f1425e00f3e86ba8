// The records of threads that have gone. They give way to running threads: first their least important events, and in
// the end the oldest threads are folded into sums, so that the recording stays bounded however many come and go.
#pragma once

#include <cstdint>

#include "agent/format/recording.h"

namespace hperf::agent {

// Nothing may write to the thread's records any more.
void add_ended_thread(format::Thread& thread);
// Drops their events until at most `most` are left.
void limit_ended_events(uint64_t most);
// Does nothing under the limits. It may take milliseconds.
void shrink_ended_threads(uint64_t event_budget);
// For a new recording.
void forget_ended_threads();

}  // namespace hperf::agent
