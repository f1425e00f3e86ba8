#pragma once

#include <cerrno>

#include "agent/base/address_range.h"
#include "agent/base/memory.h"
#include "agent/base/signal_mask.h"

namespace hperf::agent {

inline uintptr_t page_of(uintptr_t address) { return address & ~(page_size() - 1); }

// Asks the kernel, which reads a signal set before it rejects an unknown operation. False once it may not be asked.
inline bool is_readable(AddressRange range) {
  for (uintptr_t page = page_of(range.start); page < range.end(); page += page_size()) {
    if (system_calls_forbidden() || sys(SYS_rt_sigprocmask, -1, page, 0, sizeof(SignalSet)) != -EINVAL) return false;
  }
  return true;
}

}  // namespace hperf::agent
