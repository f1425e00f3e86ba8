#include "agent/samples/sample_signal.h"

#include <link.h>

#include <cstdint>

#include "agent/base/atomic.h"
#include "agent/base/loaded_module.h"
#include "agent/base/memory.h"

namespace hperf::agent {
namespace {

SampleHandler sample_handler;
SignalHandler displaced_handler;

void pass_on(int number, siginfo_t* info, void* context) {
  const SignalHandler handler = load_acquire(displaced_handler);
  const auto disposition = reinterpret_cast<sighandler_t>(reinterpret_cast<uintptr_t>(handler));
  if (disposition == SIG_DFL) {
    handle_reserved_signal(nullptr);
    send_to_own_thread(*info);
  } else if (disposition != SIG_IGN) {
    handler(number, info, context);
  }
}

void on_reserved_signal(int number, siginfo_t* info, void* context) {
  if (info->si_code == SI_TIMER || info->si_code == POLL_IN || info->si_code == POLL_HUP)
    return sample_handler(*info, *static_cast<ucontext_t*>(context));
  pass_on(number, info, context);
}

}  // namespace

void take_sample_signal(SampleHandler handler) {
  sample_handler = handler;
  keep_sample_signal();
  g_loader_code = range_of_module(reinterpret_cast<void*>(_r_debug.r_brk));
}

void keep_sample_signal() {
  if (sample_handler == nullptr || system_calls_forbidden()) return;
  RawAction present{};
  sys(SYS_rt_sigaction, kReservedSignal, 0, &present, sizeof(SignalSet));
  if (present.handler == on_reserved_signal) return;
  store_release(displaced_handler, present.handler);
  handle_reserved_signal(on_reserved_signal);
}

}  // namespace hperf::agent
