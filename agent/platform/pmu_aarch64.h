#pragma once

#include <cstdint>

namespace hperf {

inline constexpr uint64_t kUserReadConfig1 = 2;
// With kernel.perf_user_access=0 the capability is still set, and only the index of 0 tells.
inline constexpr bool kCapabilityMeansUserRead = false;
inline constexpr char kAllowUserReads[] = "sysctl kernel.perf_user_access=1";

inline void finish_earlier_instructions() { asm volatile("isb" : : : "memory"); }

// Each register is named in the instruction. Going through PMSELR_EL0 would race with hooks in signal handlers.
inline uint64_t read_pmu_counter(uint32_t number) {
  constexpr uint32_t kCycleCounter = 31;
  constexpr uint32_t kInstructionCounter = 32;
  uint64_t value = 0;
#define HPERF_READ(n, name)                                   \
  case n:                                                     \
    asm volatile("mrs %0, " name : "=r"(value) : : "memory"); \
    break
#define HPERF_READ_EVENT(n) HPERF_READ(n, "pmevcntr" #n "_el0")
  switch (number) {
    // clang-format off
    HPERF_READ_EVENT(0);  HPERF_READ_EVENT(1);  HPERF_READ_EVENT(2);  HPERF_READ_EVENT(3);  HPERF_READ_EVENT(4);
    HPERF_READ_EVENT(5);  HPERF_READ_EVENT(6);  HPERF_READ_EVENT(7);  HPERF_READ_EVENT(8);  HPERF_READ_EVENT(9);
    HPERF_READ_EVENT(10); HPERF_READ_EVENT(11); HPERF_READ_EVENT(12); HPERF_READ_EVENT(13); HPERF_READ_EVENT(14);
    HPERF_READ_EVENT(15); HPERF_READ_EVENT(16); HPERF_READ_EVENT(17); HPERF_READ_EVENT(18); HPERF_READ_EVENT(19);
    HPERF_READ_EVENT(20); HPERF_READ_EVENT(21); HPERF_READ_EVENT(22); HPERF_READ_EVENT(23); HPERF_READ_EVENT(24);
    HPERF_READ_EVENT(25); HPERF_READ_EVENT(26); HPERF_READ_EVENT(27); HPERF_READ_EVENT(28); HPERF_READ_EVENT(29);
    HPERF_READ_EVENT(30);
    HPERF_READ(kCycleCounter, "pmccntr_el0");
    HPERF_READ(kInstructionCounter, "s3_3_c9_c4_0");  // PMICNTR_EL0, which older assemblers do not know by name.
    default: break;
      // clang-format on
  }
#undef HPERF_READ_EVENT
#undef HPERF_READ
  return value;
}

}  // namespace hperf
