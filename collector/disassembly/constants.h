// Constant propagation through one machine function: which addresses its registers hold at each call, on every path.
// A compiler keeps a function's address in a register or on the stack for the exit hook, and may give two functions one
// call of a hook.
#pragma once

#include <functional>

#include "collector/disassembly/instruction.h"
#include "collector/symbols/elf_file.h"

namespace hperf::disassembly {

struct Constant {
  enum class Kind : uint8_t {
    kUnknown,
    kNumber,
    kLoaded,  // the word at the address `number`, such as an entry of the global offset table
    kStack,   // an address in the frame
  };
  Kind kind = Kind::kUnknown;
  int64_t number = 0;

  bool operator==(const Constant&) const = default;
};

// For each call, jump and branch: where it leads, and its first argument.
using VisitTransfer = std::function<void(const Instruction&, Constant destination, Constant argument)>;
void propagate_constants(const symbols::ElfFile& file, const Disassembly& function, const VisitTransfer& visit);

}  // namespace hperf::disassembly
