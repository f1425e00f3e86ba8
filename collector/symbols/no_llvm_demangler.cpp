#include "collector/symbols/llvm_demangler.h"

namespace hperf::symbols {

bool has_llvm_demangler() { return false; }

std::optional<FunctionName> demangle_with_llvm(std::string_view, size_t) { return std::nullopt; }

}  // namespace hperf::symbols
