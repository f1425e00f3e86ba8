#pragma once

#include <stdexcept>

namespace hperf {

// Bad usage, or a file that cannot be read or written. `main` prints "hperf: " and the message, and exits with 2.
// The message names the file and the cause and, where there is one, the cure.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

inline constexpr int kExitDone = 0;
inline constexpr int kExitCheckFailed = 1;
inline constexpr int kExitBadInput = 2;

}  // namespace hperf
