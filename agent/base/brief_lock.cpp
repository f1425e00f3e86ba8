#include "agent/base/brief_lock.h"

#include <ctime>

#include "agent/base/memory.h"
#include "agent/platform/syscall.h"

namespace hperf::agent {

bool BriefLock::wait(Patience patience) {
  constexpr int kRounds = 20'000;
  constexpr int kSpinsPerRound = 500;
  // A sleep, unlike a yield, lets a holder of lower priority run.
  constexpr timespec kNap{0, 20'000};
  for (int round = 0; round < kRounds; ++round) {
    for (int spin = 0; spin < kSpinsPerRound; ++spin) {
      const uint32_t state = load_relaxed(state_);
      if (state == kAbandoned) return false;
      if (state == kFree && atomic_replace(state_, kFree, kHeld)) return true;
      relax_cpu();
    }
    if (patience == Patience::kMicroseconds) return false;
    if (!system_calls_forbidden()) sys(SYS_nanosleep, &kNap, 0);
  }
  abandon_if_held();
  return false;
}

}  // namespace hperf::agent
