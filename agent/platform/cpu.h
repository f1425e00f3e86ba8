// What differs between processors. Each port defines the same names.
#pragma once

#if defined(__x86_64__)
#include "agent/platform/cpu_x86_64.h"
#elif defined(__aarch64__)
#include "agent/platform/cpu_aarch64.h"
#else
#error "hperf runs on x86-64 and AArch64"
#endif

namespace hperf {

// The frame that called the function into which this is inlined.
[[gnu::always_inline]] inline Registers caller_registers() {
  return {reinterpret_cast<uintptr_t>(__builtin_return_address(0)), reinterpret_cast<uintptr_t>(__builtin_dwarf_cfa()),
          *static_cast<uintptr_t*>(__builtin_frame_address(0))};
}

}  // namespace hperf
