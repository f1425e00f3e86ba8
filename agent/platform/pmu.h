// Reading the performance monitoring unit from user space. Each CPU's file gives:
//   kUserReadConfig1               what perf_event_attr.config1 must hold to ask for that access
//   kCapabilityMeansUserRead       whether cap_user_rdpmc alone shows that it was granted
//   kAllowUserReads                the command with which root grants it
//   read_pmu_counter(number)       the raw value of one hardware counter; it faults without that access
//   finish_earlier_instructions()  a fence, so that a reading does not overlap the code before it
#pragma once

#if defined(__x86_64__)
#include "agent/platform/pmu_x86_64.h"
#elif defined(__aarch64__)
#include "agent/platform/pmu_aarch64.h"
#else
#error "hperf supports x86-64 and AArch64"
#endif
