// The stacks of a thread's samples and waits, as a tree of machine frames.
#pragma once

#include <cstdint>

#include "agent/format/units.h"

namespace hperf::format {

// Stands for the frames of code that no module holds, such as a just-in-time compiler's.
inline constexpr CodeAddress kGeneratedCode = code_address(0, 1);

// As in a Site, a stack with a node ends in the machine frame that holds that node's function, if that was reached.
struct StackFrame {
  Ref previous;
  Ref caller;       // an older one, or none for the outermost
  Ref node;         // of the outermost: the innermost open call, or none
  uint32_t is_cut;  // of the outermost: the stack went on, and could not be followed
  // A return address or, where a signal came, the address of the next instruction plus one.
  CodeAddress address;

  // The samples whose stacks end here, and the CPU time that they stand for.
  uint64_t samples;
  uint64_t sampled_ns;
  Ref sum;  // private
};

inline constexpr uint32_t kMaxCodePlaceFrames = 13;

// The innermost frames of a stack, for what threads tell each other: who held a lock, or who allocated it. It belongs
// to the process, and is never freed.
struct CodePlace {
  uint32_t frame_count;
  CodeAddress frames[kMaxCodePlaceFrames];  // return addresses, innermost first
};

}  // namespace hperf::format
