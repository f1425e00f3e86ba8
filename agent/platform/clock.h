// The choice of clock, and readings that tie it to the kernel's.
#pragma once

#include <fcntl.h>

#include <cstring>
#include <ctime>

#include "agent/platform/syscall.h"

namespace hperf {

inline uint64_t read_clock_ns(clockid_t clock) {
  timespec now{};
  clock_gettime(clock, &now);
  return uint64_t(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
}

// The kernel stops offering the cycle counter as a clock source once it has seen it drift or differ between cores.
inline bool cycle_clock_is_trusted() {
  if (!has_invariant_ticks()) return false;
  const long file = sys(SYS_openat, AT_FDCWD, "/sys/devices/system/clocksource/clocksource0/available_clocksource",
                        O_RDONLY | O_CLOEXEC);
  if (file < 0) return true;
  char sources[256] = {};
  sys(SYS_read, file, sources, sizeof sources - 1);
  sys(SYS_close, file);
  return std::strstr(sources, kCycleClockSource) != nullptr;
}

// Of a few tries, keeps the one that was least disturbed.
inline format::Anchor take_cycle_anchor() {
  format::Anchor best{};
  uint64_t narrowest = UINT64_MAX;
  for (int attempt = 0; attempt < 4; ++attempt) {
    const uint64_t before = read_ticks();
    const uint64_t monotonic_ns = read_clock_ns(CLOCK_MONOTONIC);
    const uint64_t width = read_ticks() - before;
    if (width < narrowest) {
      narrowest = width;
      best = {before + width / 2, monotonic_ns};
    }
  }
  return best;
}

}  // namespace hperf
