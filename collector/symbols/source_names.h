// Names that a symbol alone does not give.
#pragma once

#include <cstdint>
#include <optional>

#include "collector/symbols/binary.h"
#include "collector/symbols/demangle.h"

namespace hperf::symbols {

// For Fortran's procedures, and for OpenMP code whose symbol does not say which function it came from. Nothing where
// the symbol's own name is as good.
std::optional<FunctionName> source_name(Binary& binary, const Symbol& function);

// `memcpy@plt` for a stub, and else as `libfoo.so+0x1234`. `binary` and `stub` may be null.
FunctionName name_without_symbol(Binary* binary, uint64_t start, const Stub* stub);

// Of a function that was inlined at `address`.
FunctionName inlined_name(Binary& binary, Dwarf_Die function, uint64_t address);

// Of the functions that were folded into one, that whose lines the code has.
const Symbol* survivor_of_folding(Binary& binary, const Symbol& function);

}  // namespace hperf::symbols
