// What compilers and linkers append to a symbol, as in `parse.isra.0.cold` and `memcpy@@GLIBC_2.14`.
#pragma once

#include <optional>
#include <string_view>

namespace hperf::symbols {

std::string_view without_version(std::string_view symbol);

// The symbol of the function that this is a part or a specialised copy of: `f` for `f.cold` and `f.constprop.0`.
std::string_view without_clone_marks(std::string_view symbol);

// Also without what only keeps namesakes apart, as in `f.lto_priv.1`. Other suffixes, such as a coroutine's
// `.resume`, name code of their own.
std::string_view without_marks(std::string_view symbol);

// Code that a compiler moved out of a function for an OpenMP directive.
struct OutlinedCode {
  std::string_view holder;  // that function's symbol; empty where clang does not tell
  std::string_view label;   // such as `{OpenMP region}`
};
std::optional<OutlinedCode> outlined_code(std::string_view symbol);

// `memmove` for `__memmove_avx_unaligned_erms`, one of glibc's versions for a kind of processor. Else empty.
std::string_view without_processor(std::string_view symbol);

}  // namespace hperf::symbols
