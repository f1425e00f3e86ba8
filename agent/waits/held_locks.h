// The locks that the calling thread holds, in its record: see format::ThreadWaits. This is all that a lock costs while
// nobody waits for it.
#pragma once

#include <algorithm>

#include "agent/calls/hook_state.h"
#include "agent/format/waits.h"

namespace hperf::agent {

// Null if the thread's waits are not recorded now.
[[gnu::always_inline]] inline format::ThreadWaits* own_waits() { return g_epoch.records_waits ? tls.waits : nullptr; }

[[gnu::always_inline]] inline void note_held(format::ThreadWaits& own, const format::HeldLock& lock) {
  uint32_t count = own.held_count;
  if (count >= format::kMaxHeldLocks) [[unlikely]] {
    count = format::kMaxHeldLocks - 1;
    std::copy_n(own.held + 1, count, own.held);
  }
  own.held[count] = lock;
  own.held_count = count + 1;
}

[[gnu::always_inline]] inline format::HeldLock* find_held(format::ThreadWaits& own, uintptr_t address) {
  for (format::HeldLock* lock = own.held + own.held_count; lock-- != own.held;) {
    if (lock->address == address) [[likely]]
      return lock;
  }
  return nullptr;
}

[[gnu::always_inline]] inline void forget_held(format::ThreadWaits& own, uintptr_t address) {
  format::HeldLock* lock = find_held(own, address);
  if (lock == nullptr) return;
  const format::HeldLock* newest = own.held + --own.held_count;
  if (lock != newest) [[unlikely]]
    *lock = *newest;
}

}  // namespace hperf::agent
