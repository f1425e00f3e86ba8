// How to get from one machine frame to its caller's.
#pragma once

#include <cstdint>

namespace hperf::agent {

// A frame's *base* is the caller's stack pointer: DWARF's canonical frame address.
struct FrameRule {
  enum class Base : uint8_t {
    kUnknown,    // no unwind table, or one that says what we cannot follow
    kOutermost,  // the table says that there is no caller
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
  bool returns_by_register;  // AArch64's link register, in a function that has not saved it

  bool can_step() const { return base > Base::kOutermost; }
};

// Where the frame pointer points to the caller's and the return address.
inline constexpr FrameRule kFrameRecordRule{.base_offset = 16,
                                            .return_offset = -8,
                                            .frame_pointer_offset = -16,
                                            .base = FrameRule::Base::kFromFramePointer,
                                            .frame_pointer = FrameRule::FramePointer::kSavedAtBase};

}  // namespace hperf::agent
