// Reads a counter through the page that the kernel shares with us, by the rules in <linux/perf_event.h>.
#pragma once

#include <linux/perf_event.h>

#include <atomic>
#include <cstdint>

#include "agent/platform/pmu.h"

namespace hperf {

using UserPage = const volatile perf_event_mmap_page;

// Only the counted thread may call this. While the event is off the PMU its index is 0, and the offset is the whole
// count. The index is also 0 where user access is forbidden, and then the offset is stale: use read() there.
inline uint64_t read_user_page(UserPage& page) {
  for (;;) {
    const uint32_t lock = page.lock;
    std::atomic_signal_fence(std::memory_order_seq_cst);
    const uint32_t index = page.index;
    uint64_t count = page.offset;
    if (page.cap_user_rdpmc && index != 0) {
      const unsigned unused_bits = 64 - page.pmc_width;
      count += static_cast<int64_t>(read_pmu_counter(index - 1) << unused_bits) >> unused_bits;
    }
    std::atomic_signal_fence(std::memory_order_seq_cst);
    if (page.lock == lock) [[likely]] {
      return count;
    }
  }
}

}  // namespace hperf
