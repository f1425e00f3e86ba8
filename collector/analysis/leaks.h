#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collector/model/profile.h"

namespace hperf::analysis {

// Blocks that were still allocated at the end, but are not the user's leaks.
struct ExcusedLeaks {
  HeapCosts runtime;
  HeapCosts suppressed;
  std::vector<std::string> unused_patterns;
};

// Reads LeakSanitizer's format: one "leak:PATTERN" a line. Throws InputError.
std::vector<std::string> read_suppressions(const std::string& path);

// Takes the runtime's buffers out of every leak figure of a profile, and also blocks with a function, source file or
// module on their stack that a pattern matches in part. In a pattern, * is any text, and ^ and $ are the ends.
ExcusedLeaks excuse_leaks(Profile& profile, const std::vector<std::string>& patterns);

}  // namespace hperf::analysis
