// The choice of clock, and readings that tie it to the kernel's.
#pragma once

#include <dlfcn.h>
#include <fcntl.h>

#include <algorithm>
#include <ctime>
#include <string_view>

#include "agent/platform/syscall.h"

namespace hperf {

// libfaketime and its kin replace clock_gettime. Asked for by version, libc's own is found behind theirs.
inline decltype(&clock_gettime) g_clock_gettime = clock_gettime;
inline void bypass_replaced_clocks() {
  if (void* real = dlvsym(RTLD_DEFAULT, "clock_gettime", "GLIBC_2.17"))
    g_clock_gettime = reinterpret_cast<decltype(&clock_gettime)>(real);
}

inline uint64_t read_clock_ns(clockid_t clock) {
  timespec now{};
  g_clock_gettime(clock, &now);
  return uint64_t(now.tv_sec) * 1'000'000'000 + now.tv_nsec;
}

// Only a whole name counts: Hyper-V's clock source has "tsc" within its own.
constexpr bool lists_cycle_clock(std::string_view sources) {
  while (!sources.empty()) {
    const std::string_view name(sources.data(), std::min(sources.find_first_of(" \n"), sources.size()));
    if (name == kCycleClockSource) return true;
    sources.remove_prefix(std::min(name.size() + 1, sources.size()));
  }
  return false;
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
  return lists_cycle_clock(sources);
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
