#pragma once

#include <cstdint>

namespace hperf {

// All that is needed to step from a frame to its caller.
struct Registers {
  uintptr_t ip;
  uintptr_t sp;
  uintptr_t fp;
};

// The frame that called the function into which this is inlined.
[[gnu::always_inline]] inline Registers caller_registers() {
  return {reinterpret_cast<uintptr_t>(__builtin_return_address(0)), reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa()),
          *static_cast<uintptr_t*>(__builtin_frame_address(0))};
}

}  // namespace hperf
