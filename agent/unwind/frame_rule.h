// How to get from one machine frame to its caller's.
#pragma once

#include <cstdint>

namespace hperf::agent {

// A frame's *base* is the caller's stack pointer: DWARF's canonical frame address.
struct FrameRule {
  enum class Base : uint8_t {
    kUnknown,  // no unwind table, or the outermost frame
    kFromStackPointer,
    kFromFramePointer,
    kSavedAtFramePointer,  // a realigned stack
    kSignalFrame,
  };
  enum class FramePointer : uint8_t { kUnchanged, kSavedAtBase, kSavedAtFramePointer };

  int32_t base_offset;
  int32_t return_offset;  // from the base
  int32_t frame_pointer_offset;
  uint32_t function_offset;  // how far the address lies into its machine function
  uint16_t module_id;
  Base base;
  FramePointer frame_pointer;
};

}  // namespace hperf::agent
