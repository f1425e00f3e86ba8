#pragma once

#include <cstdint>

namespace hperf::agent {

// The process's resident bytes, or 0 if they cannot be read.
uint64_t read_resident_bytes();

}  // namespace hperf::agent
