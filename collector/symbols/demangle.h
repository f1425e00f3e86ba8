// From a linker's symbol to the names in a report.
#pragma once

#include <string>
#include <string_view>

namespace hperf::symbols {

struct FunctionName {
  std::string name;  // see short_name
  std::string signature;
};

// Reads the symbols of C++, Rust and Fortran. A compiler's clones, such as `f.isra.0` and `f.cold`, get the names of
// their original.
FunctionName demangle(std::string_view symbol);

// The names of something within a function, such as `{OpenMP region}`. The function's own may be empty.
FunctionName name_within(const FunctionName& function, std::string_view label);

bool is_rust_symbol(std::string_view symbol);

}  // namespace hperf::symbols
