// Code with pointer authentication marks in its unwind table where the return address is signed. libunwind before 1.8
// gives up at that mark. We strip every return address anyway, so it can be left out.
#pragma once

#include <cstdint>
#include <span>

namespace hperf::agent {

// Turns each DW_CFA_AARCH64_negate_ra_state of a call frame program into DW_CFA_nop.
void erase_signing_steps(std::span<uint8_t> program);

}  // namespace hperf::agent
