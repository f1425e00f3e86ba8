// The calls by which a program locks itself in: it gives up its user or its root, locks its memory, or forbids itself
// system calls or the cycle counter. The agent must know beforehand.
#include <linux/seccomp.h>
#include <sys/fsuid.h>

#include "agent/base/next.h"
#include "agent/hooks/lifetime.h"
#include "agent/process/ending.h"
#include "agent/process/lock_in.h"
#include "agent/process/memory_lock.h"
#include "shim/export.h"
#include "shim/futex.h"
#include "shim/mapping.h"

namespace hperf::agent {
namespace {

// Strict mode takes the cycle counter away too. Libraries probe for seccomp with no filter, or with unknown flags.
void before_restriction(bool filter, bool no_clock) {
  if (filter || no_clock) before_seccomp();
  if (no_clock) prepare_for_clock_ban();
}

void before_prctl(long option, long first, long second) {
  const auto mode = static_cast<int>(first);  // an int argument leaves the upper half of its register undefined
  if (option == PR_SET_NAME && first != 0) note_thread_name(pthread_self(), reinterpret_cast<const char*>(first));
  before_restriction(
      option == PR_SET_SECCOMP && mode == SECCOMP_MODE_FILTER && second != 0,
      (option == PR_SET_SECCOMP && mode == SECCOMP_MODE_STRICT) || (option == PR_SET_TSC && mode == PR_TSC_SIGSEGV));
}

void before_unshare(int flags) {
  if ((flags & (CLONE_NEWNS | CLONE_NEWUSER)) != 0) prepare_for_new_root();
}

[[gnu::noinline]] void before_exit_group(int status) {
  const SavedRegisters registers = save_registers();
  finish_process(format::Ending::kExit, status & 0xff, stop_point_at(registers));
}

void before_syscall(long number, long first, long second, long third) {
  const auto operation = static_cast<int>(first);
  const auto mode = static_cast<int>(second);
  switch (number) {
    case SYS_prctl: return before_prctl(operation, second, third);
    case SYS_seccomp:
      return before_restriction(operation == SECCOMP_SET_MODE_FILTER && third != 0,
                                operation == SECCOMP_SET_MODE_STRICT && mode == 0);
    case SYS_setuid:
    case SYS_setfsuid: return prepare_for_new_user(first);
    case SYS_setreuid:
    case SYS_setresuid: return prepare_for_new_user(second);
    case SYS_unshare: return before_unshare(operation);
    case SYS_chroot:
    case SYS_pivot_root:
    case SYS_setns:
    case SYS_landlock_restrict_self: return prepare_for_new_root();
    case SYS_exit_group: return before_exit_group(operation);
    default: return;
  }
}

}  // namespace
}  // namespace hperf::agent

using hperf::agent::next;
using hperf::agent::prepare_for_new_root;
using hperf::agent::prepare_for_new_user;

// Both are variadic in libc. With fixed parameters the call on is a jump, so a child that syscall(SYS_clone) or
// syscall(SYS_vfork) starts finds no frame of ours.
HPERF_EXPORT int wrap_prctl(int option, long a, long b, long c, long d) asm("prctl");
HPERF_EXPORT long wrap_syscall(long number, long a, long b, long c, long d, long e, long f) asm("syscall");

int wrap_prctl(int option, long a, long b, long c, long d) {
  hperf::agent::before_prctl(option, a, b);
  return next().prctl(option, a, b, c, d);
}

long wrap_syscall(long number, long a, long b, long c, long d, long e, long f) {
  if (number == SYS_futex)
    return hperf::agent::call_futex(a, b, [&] { return next().syscall(number, a, b, c, d, e, f); });
  if (hperf::agent::is_mapping_call(number)) return hperf::agent::make_mapping_call(number, a, b, c, d, e, f);
  hperf::agent::before_syscall(number, a, b, c);
  return next().syscall(number, a, b, c, d, e, f);
}

extern "C" {

HPERF_EXPORT int setuid(uid_t user) noexcept { return prepare_for_new_user(user), next().setuid(user); }
HPERF_EXPORT int seteuid(uid_t user) noexcept { return prepare_for_new_user(user), next().seteuid(user); }
HPERF_EXPORT int setfsuid(uid_t user) noexcept { return prepare_for_new_user(user), next().setfsuid(user); }
HPERF_EXPORT int setreuid(uid_t real, uid_t effective) noexcept {
  return prepare_for_new_user(effective), next().setreuid(real, effective);
}
HPERF_EXPORT int setresuid(uid_t real, uid_t effective, uid_t saved) noexcept {
  return prepare_for_new_user(effective), next().setresuid(real, effective, saved);
}

HPERF_EXPORT int chroot(const char* path) noexcept { return prepare_for_new_root(), next().chroot(path); }
HPERF_EXPORT int setns(int file, int kinds) noexcept { return prepare_for_new_root(), next().setns(file, kinds); }
HPERF_EXPORT int unshare(int flags) noexcept { return hperf::agent::before_unshare(flags), next().unshare(flags); }

HPERF_EXPORT int mlockall(int flags) noexcept { return hperf::agent::lock_programs_memory(flags); }
}
