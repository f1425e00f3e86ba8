// From a linker's symbol to the names in a report.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace hperf {

inline constexpr size_t kMaxNameBytes = 160;

struct FunctionName {
  std::string name;  // without return type, parameters or ABI tags; template arguments are elided past kMaxNameBytes
  std::string signature;
};

// A compiler's clones, such as `f.isra.0` and `f.cold`, get the names of their original.
FunctionName demangle(std::string_view symbol);

// FunctionName::name, from a qualified name that has no return type.
std::string short_name(std::string_view qualified);

// `ns::Walker<int>::walk` gives `ns::Walker::walk`.
std::string without_template_arguments(std::string_view name);

// If the word `operator` ends at `at`, the length of the brackets that follow as part of its name, else 0.
size_t operator_brackets(std::string_view text, size_t at);

}  // namespace hperf
