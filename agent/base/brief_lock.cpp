#include "agent/base/brief_lock.h"

#include <linux/futex.h>

#include <algorithm>
#include <cerrno>
#include <ctime>
#include <utility>

#include "agent/base/memory.h"
#include "agent/platform/syscall.h"

namespace hperf::agent {
namespace {

uint32_t new_hold_number() {
  static uint32_t holds;
  return atomic_add(holds, 1) | 1U << 31;
}

// Returns how long it is known to have waited. `unlock` has no atomic exchange, so it may miss a sleeper: hence the
// time limit.
long sleep_on(const uint32_t& state, uint32_t hold, long limit_ns) {
  if (system_calls_forbidden()) {
    constexpr long kShortestRelaxNs = 10, kRelaxations = 500;
    for (long count = 0; count < kRelaxations; ++count) relax_cpu();
    return kShortestRelaxNs * kRelaxations;
  }
  const timespec limit{0, limit_ns};
  return sys(SYS_futex, &state, FUTEX_WAIT_PRIVATE, hold, &limit) == -ETIMEDOUT ? limit_ns : 0;
}

}  // namespace

// Waiters that polled would take the CPU from a holder that was pre-empted, and their crowd would only grow.
bool BriefLock::wait(Patience patience) {
  constexpr int kSpins = 500;
  for (int spin = 0; spin < kSpins; ++spin) {
    if (load_relaxed(state_) == kFree && atomic_replace(state_, kFree, kHeld)) return true;
    relax_cpu();
  }
  if (patience == Patience::kMicroseconds) return false;

  constexpr long kShortestSleepNs = 1'000'000, kLongestSleepNs = 900'000'000, kLongestHoldNs = 10'000'000'000;
  uint32_t hold = kFree;
  for (long waited_ns = 0, hold_began_ns = 0; waited_ns - hold_began_ns < kLongestHoldNs;) {
    const uint32_t state = load_relaxed(state_);
    if (state == kAbandoned) return false;
    if (state == kFree || state == kHeld) {
      // It takes the lock under a number too, so that its own unlock wakes the next.
      if (atomic_replace(state_, state, new_hold_number()) && state == kFree) return true;
      continue;
    }
    if (std::exchange(hold, state) != state) hold_began_ns = waited_ns;
    waited_ns += sleep_on(state_, hold, std::clamp(waited_ns, kShortestSleepNs, kLongestSleepNs));
  }
  atomic_replace(state_, hold, kAbandoned);
  return false;
}

void BriefLock::wake_a_waiter() {
  if (!system_calls_forbidden()) sys(SYS_futex, &state_, FUTEX_WAKE_PRIVATE, 1);
}

}  // namespace hperf::agent
