// The calls by which a program forbids itself system calls or the cycle counter. The agent must know beforehand.
#include <linux/seccomp.h>

#include <cstdarg>

#include "agent/base/next.h"
#include "agent/hooks/lifetime.h"
#include "agent/process/ending.h"
#include "agent/process/threads.h"
#include "shim/export.h"

namespace hperf {
namespace {

// Strict mode takes the cycle counter away too. Libraries probe for seccomp with no filter, or with unknown flags.
void before_restriction(bool filter, bool no_clock) {
  if (filter || no_clock) before_seccomp();
  if (no_clock) prepare_for_clock_ban();
}

void before_prctl(long option, long mode, long filter) {
  before_restriction(
      option == PR_SET_SECCOMP && mode == SECCOMP_MODE_FILTER && filter != 0,
      (option == PR_SET_SECCOMP && mode == SECCOMP_MODE_STRICT) || (option == PR_SET_TSC && mode == PR_TSC_SIGSEGV));
}

void before_syscall(long number, long first, long second, long third) {
  // An int argument leaves the upper half of its register undefined.
  const auto operation = static_cast<int>(first);
  const auto mode = static_cast<int>(second);
  if (number == SYS_prctl) before_prctl(operation, mode, third);
  if (number == SYS_seccomp) {
    before_restriction(operation == SECCOMP_SET_MODE_FILTER && third != 0,
                       operation == SECCOMP_SET_MODE_STRICT && mode == 0);
  }
  if (number == SYS_exit_group) finish_process(format::Ending::kExit, operation & 0xff);
}

}  // namespace
}  // namespace hperf

// Both are variadic in libc. With fixed parameters the call on is a jump, so a child that syscall(SYS_clone) or
// syscall(SYS_vfork) starts finds no frame of ours.
HPERF_EXPORT int wrap_prctl(int option, long a, long b, long c, long d) asm("prctl");
HPERF_EXPORT long wrap_syscall(long number, long a, long b, long c, long d, long e, long f) asm("syscall");

int wrap_prctl(int option, long a, long b, long c, long d) {
  hperf::before_prctl(option, static_cast<int>(a), b);
  return hperf::next().prctl(option, a, b, c, d);
}

long wrap_syscall(long number, long a, long b, long c, long d, long e, long f) {
  hperf::before_syscall(number, a, b, c);
  return hperf::next().syscall(number, a, b, c, d, e, f);
}
