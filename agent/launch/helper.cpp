#include "agent/launch/helper.h"

#include <sched.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>

#include "agent/base/raw_action.h"

namespace hperf::agent {

bool run_helper(int (*work)(void*), void* argument, char* stack_top) {
  const int saved_errno = errno;
  const int helper = clone(work, stack_top, CLONE_VM | CLONE_VFORK, argument);
  if (helper > 0) sys(SYS_wait4, helper, 0, __WCLONE, 0);
  errno = saved_errno;
  return helper > 0;
}

void lift_limits() {
  for (const int resource : {RLIMIT_AS, RLIMIT_DATA, RLIMIT_FSIZE, RLIMIT_NOFILE, RLIMIT_CPU}) {
    rlimit limit{};
    if (sys(SYS_prlimit64, 0, resource, 0, &limit) < 0) continue;
    limit.rlim_cur = limit.rlim_max;
    sys(SYS_prlimit64, 0, resource, &limit, 0);
  }
  constexpr rlim_t kUsualStack = 8 << 20;
  rlimit stack{};
  sys(SYS_prlimit64, 0, RLIMIT_STACK, 0, &stack);
  stack.rlim_cur = std::min(std::max(stack.rlim_cur, kUsualStack), stack.rlim_max);
  sys(SYS_prlimit64, 0, RLIMIT_STACK, &stack, 0);
}

void exit_on_faults() {
  const stack_t no_stack{.ss_flags = SS_DISABLE};
  sys(SYS_sigaltstack, &no_stack, 0);  // the thread's may be in use
  for (const int number : {SIGSEGV, SIGBUS}) {
    handle_raw_signal(number, [](int, siginfo_t*, void*) { sys(SYS_exit, 1); });
    change_signal_mask(SIG_UNBLOCK, signal_bit(number));
  }
}

}  // namespace hperf::agent
