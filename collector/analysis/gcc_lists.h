// What gcc's exclusion lists can hold. gcc looks for each entry as a part of its own spelling of a name, which has
// other template arguments and "{anonymous}", and of the path as it was included. So only the plain end of either is
// sure to be found.
#pragma once

#include <string>
#include <vector>

#include "collector/model/function.h"

namespace hperf::analysis {

struct Exclusions {
  std::vector<std::string> files;
  std::vector<std::string> names;
};

inline constexpr const char* kSystemFolders[] = {"/usr/include", "/usr/lib"};

// The longest end of a text that needs no quoting: letters, digits, `_`, `:` and these.
std::string plain_end(const std::string& text, std::string_view also_allowed);

// All the text in which gcc may find an entry of its list of functions.
std::string widest_spelling(const Function& function);

// Each is one line that needs no quoting in a shell, a makefile or CMake.
std::string gcc_flags(const Exclusions& exclusions);
std::string clang_flags();
// What follows the target in a call of hperf_instrument.
std::string cmake_arguments(const Exclusions& exclusions);

}  // namespace hperf::analysis
