#pragma once

#include <cstdint>

namespace hperf {

inline constexpr uint64_t kUserReadConfig1 = 0;
inline constexpr bool kCapabilityMeansUserRead = true;
inline constexpr char kAllowUserReads[] = "echo 1 | tee /sys/bus/event_source/devices/cpu*/rdpmc";

inline void finish_earlier_instructions() { asm volatile("lfence" : : : "memory"); }

inline uint64_t read_pmu_counter(uint32_t number) {
  uint32_t low;
  uint32_t high;
  asm volatile("rdpmc" : "=a"(low), "=d"(high) : "c"(number) : "memory");
  return uint64_t{high} << 32 | low;
}

}  // namespace hperf
