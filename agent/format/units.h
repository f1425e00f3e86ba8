// The quantities of a recording.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hperf::format {

// A reading of the recording's clock, or the difference of two.
using Ticks = uint64_t;

// The profiler's own cost, in sixteenths of a tick: on AArch64 a hook takes less than one tick. A correction
// of it may be negative.
using Overhead = int64_t;
inline constexpr Overhead kOverheadPerTick = 16;

// Where a record starts: its offset in the file, in units. 0 is none.
using Ref = uint32_t;
inline constexpr size_t kUnit = 64;

// Counters other than cpu-time.
inline constexpr size_t kMaxCounters = 8;

// A run-time address, with the id of the module that held it then in the top 16 bits.
using CodeAddress = uint64_t;
constexpr CodeAddress code_address(uint32_t module_id, uint64_t address) { return uint64_t{module_id} << 48 | address; }
constexpr uint32_t module_of(CodeAddress code) { return code >> 48; }
constexpr uint64_t address_of(CodeAddress code) { return code & ((uint64_t{1} << 48) - 1); }

}  // namespace hperf::format
