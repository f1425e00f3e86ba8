#pragma once

#include <stdexcept>
#include <string>

namespace hperf {
inline namespace support {

// Bad usage, or a file that cannot be read or written. `main` prints "hperf: " and the message, and exits with 2.
// The message names the file and the cause and, where there is one, the cure.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// Gives the result of `read()`, and puts the file's name before the cause in any InputError that it throws.
template <typename Read>
auto reading_file(const std::string& path, Read read) {
  try {
    return read();
  } catch (const InputError& error) {
    throw InputError("cannot read " + path + ": " + error.what());
  }
}

inline constexpr int kExitDone = 0;
inline constexpr int kExitCheckFailed = 1;
inline constexpr int kExitBadInput = 2;

}  // namespace support
}  // namespace hperf
