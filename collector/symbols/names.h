// The one parser of function names as text: C++ as either demangler spells it, Rust and Fortran. It also takes the
// free text that names a probe's scope, and leaves brackets that do not pair up as they are.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace hperf::symbols {

inline constexpr size_t kMaxNameBytes = 160;

// The `name` of a report, from a qualified name that has no return type: no parameters or ABI tags, and past
// kMaxNameBytes no template arguments.
std::string short_name(std::string_view qualified);

// `ns::Walker<int>::walk` gives `ns::Walker::walk`, or `ns::Walker<...>::walk`.
std::string without_template_arguments(std::string_view name);
std::string with_elided_template_arguments(std::string_view name);

// `Box<int>::put<char>` gives `Box<int>::put`.
std::string_view without_last_template_arguments(std::string_view name);

std::string without_anonymous_namespaces(std::string_view name);

// `ns::Walker<a::b>::walk(c::d)` gives `ns`, `Walker<a::b>` and `walk(c::d)`. They are parts of `name`, and there is
// always one.
std::vector<std::string_view> scopes_of(std::string_view name);

// Whether it names a lambda's body, as opposed to its destructor or a function within it.
bool is_lambda(std::string_view name);

// Without the numbers that tell one function's lambdas apart.
std::string without_lambda_numbers(std::string_view signature);

// Splits at the commas that are outside brackets.
std::vector<std::string_view> split_names(std::string_view list);

}  // namespace hperf::symbols
