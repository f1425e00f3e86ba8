#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "collector/model/profile.h"

namespace hperf::analysis {

struct FunctionChoice {
  std::string sort;  // A metric's key or "name". Empty: self time, or allocations if nothing was timed.
  std::string name;  // Part of the name, with wildcards.
  std::string file;  // Part of the source path, with wildcards.
};

// The chosen functions, worst first. Throws InputError for an unknown sort key.
std::vector<Index> select_functions(const Profile& profile, const FunctionChoice& selection);

// Keeps the first `top` items; 0 keeps all.
template <typename T>
void keep_top(std::vector<T>& items, size_t top) {
  if (top != 0 && items.size() > top) items.resize(top);
}

}  // namespace hperf::analysis
