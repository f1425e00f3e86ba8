// From a linker's symbol to the names in a report.
#pragma once

#include <string>
#include <string_view>

namespace hperf {

struct FunctionName {
  std::string name;  // without return type, parameters or ABI tags; template arguments are elided past kMaxNameBytes
  std::string signature;
};

// A compiler's clones, such as `f.isra.0` and `f.cold`, get the names of their original.
FunctionName demangle(std::string_view symbol);

}  // namespace hperf
