#include "agent/hooks/wait_hooks.h"

#include <cerrno>

#include "agent/hooks/slow_path.h"
#include "agent/recording/modules.h"

namespace hperf::agent {
namespace {

// Runs `work(waits)` inside the agent, if this thread's waits are recorded.
template <class Work>
[[gnu::always_inline]] inline void with_waits(Work work) {
  if (!g_epoch.records_waits) return;
  const int saved_errno = errno;
  if (const AgentWork thread; thread && tls.waits != nullptr) work(thread->waits);
  errno = saved_errno;
}

}  // namespace

void begin_wait(const BlockingCall& call, const Registers& caller) {
  with_waits([&](ThreadWaits& waits) { waits.begin(call, caller); });
}

void end_wait(WaitOutcome outcome, const Registers& caller) {
  const format::Ticks now = g_clock.now();
  with_waits([&](ThreadWaits& waits) {
    const format::Ref stack = tls.waits->open.sp == caller.sp ? waits.end(outcome, &caller, now) : 0;
    if (stack != 0) reconsider_unhooked(stack, now);
    g_clock.refresh_anchor(now);
  });
}

void note_release(const void* object, const Registers& caller) {
  with_waits([&](ThreadWaits& waits) { waits.note_release(object, caller); });
}

uint32_t module_of_caller(uintptr_t return_address) {
  FrameRule rule;
  if (g_rules.find_known(return_address, rule)) [[likely]]
    return rule.module_id;
  rule = {};
  if (is_within_module(return_address)) with_waits([&](ThreadWaits&) { rule = g_rules.rule_at(return_address); });
  return rule.module_id;
}

format::OpenWait suspend_wait(const ucontext_t& interrupted) {
  format::OpenWait suspended{};
  if (const format::ThreadWaits* own = own_waits(); own == nullptr || own->open.start == 0) return suspended;
  Registers frame = registers_of(interrupted);
  ++frame.ip;  // as if it were a return address
  with_waits([&](ThreadWaits& waits) { suspended = waits.suspend(frame, g_clock.now()); });
  return suspended;
}

void resume_wait(const format::OpenWait& wait) {
  if (wait.sp != 0) with_waits([&](ThreadWaits& waits) { waits.resume(wait); });
}

_Unwind_Reason_Code hperf_end_unwound_wait(int, _Unwind_Action actions, uint64_t, _Unwind_Exception*,
                                           _Unwind_Context*) {
  if ((actions & _UA_CLEANUP_PHASE) == 0) return _URC_CONTINUE_UNWIND;
  // The frames that are being removed are still there to be walked.
  const Registers caller = caller_registers();
  with_waits([&](ThreadWaits& waits) { waits.end(WaitOutcome::kGivenUp, &caller, g_clock.now()); });
  return _URC_CONTINUE_UNWIND;
}

}  // namespace hperf::agent
