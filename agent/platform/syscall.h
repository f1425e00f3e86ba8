// System calls without libc: they leave errno alone, are no cancellation points, and reach no one's wrapper.
#pragma once

#include <sys/syscall.h>

#include "agent/platform/cpu.h"

namespace hperf {

// Returns the result, or -errno.
template <class... Arguments>
inline long sys(long number, Arguments... arguments) {
  const long words[6] = {(long)arguments...};  // the cast takes integers and pointers alike
  return raw_syscall(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

}  // namespace hperf
