// The calls that show or change a signal's disposition or the mask, and those by which a process signals itself.

#include <cerrno>

#include "agent/base/memory.h"
#include "agent/base/next.h"
#include "agent/base/single_threaded.h"
#include "agent/calls/hook_state.h"
#include "agent/process/fork.h"
#include "agent/signals/alternate_stack.h"
#include "agent/signals/dispositions.h"
#include "agent/unwind/libunwind_rules.h"
#include "shim/export.h"

namespace hperf::agent {
namespace {

int change_action(int number, const struct sigaction* action, struct sigaction* before) {
  notice_fork();
  const InsideAgent inside;
  int result = 0;
  g_dispositions.change(number, [&] {
    result = next().sigaction(number, action, before);
    if (result == 0 && before != nullptr) g_dispositions.translate(number, *before);
  });
  return result;
}

sighandler_t change_handler(sighandler_t (*next_change)(int, sighandler_t), int number, sighandler_t handler) {
  notice_fork();
  const InsideAgent inside;
  struct sigaction before {};
  g_dispositions.change(number, [&] {
    before.sa_handler = next_change(number, handler);
    g_dispositions.translate(number, before);
  });
  return before.sa_handler;
}

bool is_blocked(int number) {
  const SignalSet mask = change_signal_mask(SIG_BLOCK, 0);
  return ((mask | g_fault_mask.blocked_under(mask)) & signal_bit(number)) != 0;
}

bool would_end_own_process(pid_t target, int number) {
  if (system_calls_forbidden() || is_single_threaded() || number == SIGKILL) return false;
  const bool reaches_self = target == 0 || target == sys(SYS_getpid) || -long{target} == sys(SYS_getpgid, 0);
  return reaches_self && g_dispositions.is_fatal(number) && !is_blocked(number);
}

// Without the agent a fatal signal stops every thread at once. With it, the sender must not run on while another thread
// takes the signal.
template <class Send>
int send_signal(pid_t target, int number, Send send) {
  const bool fatal = would_end_own_process(target, number);  // afterwards, a handler may have reset the disposition
  const int result = send();
  if (result == 0 && fatal) sys(SYS_tgkill, sys(SYS_getpid), sys(SYS_gettid), number);
  return result;
}

}  // namespace
}  // namespace hperf::agent

using hperf::agent::change_handler;
using hperf::agent::next;

extern "C" {

HPERF_EXPORT int sigaction(int number, const struct sigaction* action, struct sigaction* before) noexcept {
  return hperf::agent::change_action(number, action, before);
}

HPERF_EXPORT int kill(pid_t target, int number) noexcept {
  return hperf::agent::send_signal(target, number, [&] { return next().kill(target, number); });
}
HPERF_EXPORT int killpg(pid_t group, int number) noexcept {
  return hperf::agent::send_signal(group < 0 ? group : -group, number, [&] { return next().killpg(group, number); });
}
HPERF_EXPORT int sigqueue(pid_t target, int number, sigval value) noexcept {
  return hperf::agent::send_signal(target, number, [&] { return next().sigqueue(target, number, value); });
}

// libunwind sets and restores the mask around its locks. libc would unblock its own signals each time, which kills
// the process if this is the thread that waits for those of SIGEV_THREAD timers.
HPERF_EXPORT int sigprocmask(int how, const sigset_t* set, sigset_t* before) noexcept {
  if (hperf::agent::is_within_libunwind()) return before == nullptr ? 0 : sigfillset(before);
  const int error = hperf::agent::change_programs_mask(how, set, before);
  if (error != 0) errno = error;
  return error != 0 ? -1 : 0;
}
HPERF_EXPORT int pthread_sigmask(int how, const sigset_t* set, sigset_t* before) noexcept {
  return hperf::agent::change_programs_mask(how, set, before);
}

HPERF_EXPORT int sigaltstack(const stack_t* stack, stack_t* before) noexcept {
  return hperf::agent::change_alternate_stack(stack, before);
}

HPERF_EXPORT sighandler_t signal(int number, sighandler_t handler) noexcept {
  return change_handler(next().signal, number, handler);
}
HPERF_EXPORT sighandler_t bsd_signal(int number, sighandler_t handler) noexcept {
  return change_handler(next().signal, number, handler);
}
HPERF_EXPORT sighandler_t ssignal(int number, sighandler_t handler) noexcept {
  return change_handler(next().signal, number, handler);
}
HPERF_EXPORT sighandler_t sysv_signal(int number, sighandler_t handler) noexcept {
  return change_handler(next().sysv_signal, number, handler);
}
HPERF_EXPORT sighandler_t __sysv_signal(int number, sighandler_t handler) noexcept {
  return change_handler(next().sysv_signal, number, handler);
}
HPERF_EXPORT sighandler_t sigset(int number, sighandler_t handler) noexcept {
  return change_handler(next().sigset, number, handler);
}
}
