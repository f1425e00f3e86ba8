#pragma once

#include <string_view>
#include <vector>

#include "collector/symbols/binary.h"

namespace hperf::disassembly {

// The symbols of the functions that one jumps to instead of calling them, so that it is missing from their stacks. A
// name is empty if it is unknown. Jumps through a register are taken for those of a switch. Throws InputError.
std::vector<std::string_view> find_tail_calls(symbols::Binary& binary, const symbols::Symbol& function);

}  // namespace hperf::disassembly
