#include "agent/base/brief_lock.h"

#include <algorithm>
#include <ctime>

#include "agent/base/memory.h"
#include "agent/platform/syscall.h"

namespace hperf::agent {

// The naps grow, or a crowd of waiters would take the CPU from a holder that was pre-empted, and so keep growing.
bool BriefLock::wait(Patience patience) {
  constexpr int kSpinsPerRound = 500;
  constexpr long kRoundNs = 20'000, kLongestNapNs = 50'000'000, kPatienceNs = 3'000'000'000;
  for (long waited_ns = 0; waited_ns < kPatienceNs; waited_ns += kRoundNs) {
    for (int spin = 0; spin < kSpinsPerRound; ++spin) {
      const uint32_t state = load_relaxed(state_);
      if (state == kAbandoned) return false;
      if (state == kFree && atomic_replace(state_, kFree, kHeld)) return true;
      relax_cpu();
    }
    if (patience == Patience::kMicroseconds) return false;
    if (system_calls_forbidden()) continue;
    // A sleep, unlike a yield, lets a holder of lower priority run.
    const timespec nap{0, std::min(waited_ns / 4 + 1, kLongestNapNs)};
    timespec left{};
    sys(SYS_nanosleep, &nap, &left);
    waited_ns += nap.tv_nsec - left.tv_nsec;
  }
  abandon_if_held();
  return false;
}

}  // namespace hperf::agent
