// The futex calls that go through libc's `syscall`, as those of libstdc++'s futures and atomic waits do.
#pragma once

#include <linux/futex.h>

#include "agent/hooks/wait_hooks.h"
#include "shim/outcomes.h"

namespace hperf::agent {

template <class Call>
[[gnu::always_inline]] inline long call_futex(long address, long operation, Call call) {
  const auto* word = reinterpret_cast<const void*>(address);
  switch (operation & FUTEX_CMD_MASK & 0xff) {
    case FUTEX_WAIT:
    case FUTEX_WAIT_BITSET: return wait_in({format::WaitKind::kCondition, word}, call, by_errno);
    case FUTEX_WAKE:
    case FUTEX_WAKE_BITSET: before_release(word); return call();
    default: return call();
  }
}

}  // namespace hperf::agent
