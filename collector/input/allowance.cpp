#include "collector/input/allowance.h"

#include <fmt/format.h>

#include "collector/support/error.h"
#include "collector/support/units.h"

namespace hperf {

void MemoryAllowance::require_for(const std::filesystem::path& file, uint64_t bytes) const {
  if (bytes > left_) refuse("cannot read " + file.string() + ": ");
}

void MemoryAllowance::spend_for(const std::filesystem::path& file, uint64_t bytes) {
  require_for(file, bytes);
  left_ -= bytes;
}

void MemoryAllowance::refuse(const std::string& prefix) {
  throw InputError(
      prefix + fmt::format("it needs more memory than the limit of {} plus {} times its size, or {} times if gzipped",
                           format_bytes(kFreeMemoryBytes), kMemoryPerByte, kMemoryPerGzippedByte));
}

}  // namespace hperf
