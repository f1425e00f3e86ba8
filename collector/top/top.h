// `hperf top`: the last interval of a running process.
#pragma once

#include <cstdint>
#include <optional>

namespace hperf::top {

struct TopOptions {
  uint32_t pid = 0;
  std::optional<double> interval_seconds;  // Without one it is a second, or more where readings are costly.
  int count = 0;                           // Of intervals; 0 for no end.
  bool json = false;
};

// Outside a terminal it prints each interval after the last. Throws InputError.
void run_top(const TopOptions& options);

}  // namespace hperf::top
