// Readings of the program's resident size, which is the process's less the agent's own pages.
#pragma once

#include <cstdint>

#include "agent/format/units.h"

namespace hperf::agent {

// For a new recording.
void forget_resident_readings();

// Takes a reading if one is due, and keeps the highest in the header. One is due sooner if much memory is about to go,
// as `leaving_bytes` says. `heap_bytes` is what is live. Returns the bytes, or 0. Call inside the agent.
uint64_t read_resident_size(format::Ticks now, int64_t heap_bytes, uint64_t leaving_bytes);
void read_last_resident_size();

}  // namespace hperf::agent
