// For the manglings of clang 18 and later, with constraints and dependent template parameters, which libiberty refuses.
#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

#include "collector/symbols/demangle.h"

namespace hperf::symbols {

// False if the build found no LLVM.
bool has_llvm_demangler();

// The name is qualified, and not yet short. Nothing if the symbol is bad or its signature far beyond `max_bytes`.
std::optional<FunctionName> demangle_with_llvm(std::string_view symbol, size_t max_bytes);

}  // namespace hperf::symbols
