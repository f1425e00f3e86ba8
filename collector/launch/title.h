#pragma once

#include <span>
#include <string>
#include <vector>

namespace hperf::launch {

// Writes `words` over main's `arguments`, which is what `ps` shows. What does not fit is cut.
void set_title(std::span<char* const> arguments, const std::vector<std::string>& words);

}  // namespace hperf::launch
