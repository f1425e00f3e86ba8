// The instructions that call the function hooks, as `hperf sites` finds them, and how to switch each off.
#pragma once

#include <cstdint>

#include "agent/format/units.h"

namespace hperf::format {

// Code is disassembled a chunk at a time. Each machine function that reaches into the chunk is done whole.
inline constexpr uint64_t kCodeChunkBytes = 256 << 10;

// Lean timing unhooks a function after so many calls in a short while, if they took less than this on average.
inline constexpr uint64_t kHotCalls = 8192;
inline constexpr int64_t kTinyCallNs = 1000;

// What one store changes while other threads run the code: a byte on x86-64, an instruction on AArch64.
#if defined(__x86_64__)
using CodeUnit = uint8_t;
#else
using CodeUnit = uint32_t;
#endif

// Addresses are those of the running process.
struct HookSite {
  uint64_t address;  // of the unit to change
  // The function that the hook is told of or, with `is_indirect`, where in the global offset table its address lies.
  uint64_t function;
  uint64_t machine_function;  // that holds the site
  uint32_t hooked;            // a CodeUnit, like the next
  uint32_t unhooked;
  uint8_t is_indirect;
  uint8_t is_enter;
};

// A function that has been without its hooks for a while, so that its calls are only a lower bound.
struct UnhookedFunction {
  Ref previous;
  CodeAddress address;  // as in Function
  CodeAddress site;
};

}  // namespace hperf::format
