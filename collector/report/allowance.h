#pragma once

#include <cstdint>

#include "collector/report/limits.h"

namespace hperf::report {

// The memory that the files read so far may take. A few bytes of JSON, and far fewer of gzip, can ask for a lot, so
// readers estimate what they are about to hold, and ask first.
class MemoryAllowance {
 public:
  // For what comes from a recording, which has limits of its own.
  static MemoryAllowance unlimited() {
    MemoryAllowance memory;
    memory.left_ = UINT64_MAX;
    return memory;
  }

  void earn(uint64_t bytes) { left_ += bytes; }
  // For what is held only for a moment. Throws InputError, without the file's name.
  void require(uint64_t bytes) const {
    if (bytes > left_) refuse();
  }
  void spend(uint64_t bytes) {
    require(bytes);
    left_ -= bytes;
  }

 private:
  [[noreturn]] static void refuse();

  uint64_t left_ = kFreeMemoryBytes;
};

// These too throw InputError, without the file's name.
void require_few_counters(size_t count);
void require_summable(double magnitude);

}  // namespace hperf::report
