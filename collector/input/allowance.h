#pragma once

#include <cstdint>
#include <filesystem>
#include <string>

#include "collector/input/limits.h"

namespace hperf {

// The memory that the files read so far may take. A few bytes of JSON, and far fewer of gzip, can ask for a lot, so
// readers estimate what they are about to hold, and ask first.
class MemoryAllowance {
 public:
  void earn(uint64_t bytes) { left_ += bytes; }
  // For what is held only for a moment. Throws InputError, without the file's name.
  void require(uint64_t bytes) const {
    if (bytes > left_) refuse();
  }
  void spend(uint64_t bytes) {
    require(bytes);
    left_ -= bytes;
  }
  // The same, with the file's name.
  void require_for(const std::filesystem::path& file, uint64_t bytes) const;
  void spend_for(const std::filesystem::path& file, uint64_t bytes);

 private:
  [[noreturn]] static void refuse(const std::string& prefix = "");

  uint64_t left_ = kFreeMemoryBytes;
};

}  // namespace hperf
