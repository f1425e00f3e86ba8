#pragma once

#include <cstddef>
#include <cstdint>

namespace hperf {

inline constexpr size_t kMaxCoreKinds = 4;

// A CPU with several kinds of core has a PMU for each, and an event counts only on the cores of its own.
struct CorePmus {
  uint32_t types[kMaxCoreKinds];
  size_t count;
};

// With one kind of core, gives the one type 0, which leaves the choice to the kernel.
CorePmus find_core_pmus(const char* devices_folder);

// Those of this machine, which are looked up once.
CorePmus core_pmus();

}  // namespace hperf
