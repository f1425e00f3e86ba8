#include "agent/hooks/control_flow.h"

#include "agent/hooks/visit.h"
#include "agent/process/fork.h"
#include "agent/process/image.h"
#include "agent/unwind/catch_site.h"

namespace hperf {
namespace {

[[gnu::noinline]] uintptr_t find_pointer_guard() {
  jmp_buf here;
  _setjmp(here);
  return registers_of(*here, 0).sp ^ current_registers().sp;
}

// Closes the calls below `frame`. Returns whether the innermost one left was inlined into that very frame.
bool resume_in(ThreadContext& thread, Registers frame, format::Ticks now) {
  thread.calls.drop_dead(frame.sp, now);
  if (!thread.calls.guest_stack().contains(frame.sp)) thread.calls.set_guest_stack({});
  if (!thread.calls.top_is_inlined()) return false;
  thread.walker.begin(frame.sp);
  return thread.walker.step(frame, g_rules.rule_at(frame.ip)) && frame.ip == tls.top->call_site &&
         frame.sp >= tls.top->base();
}

void forget_addresses() {
  notice_fork();
  if (!is_recording()) return;
  g_rules.invalidate();
  change_salt();
}

}  // namespace

void jump_to(ThreadContext& thread, Registers target) {
  const format::Ticks now = g_clock.now();
  if (!resume_in(thread, target, now)) return;
  while (thread.calls.top_is_inlined() && !tls.top->has(kJumpTargetFrame)) thread.calls.drop_top(now);
}

void note_setjmp() {
  if (tls.context == nullptr || !tls.context->calls.top_is_inlined() || !try_close_gate()) return;
  const CallVisit thread;
  if (thread) thread->calls.mark_jump_target();
}

void note_longjmp(const __jmp_buf_tag& target) {
  if (tls.context == nullptr) return;
  // A handler that the agent could not put off is leaving the hook that it interrupted.
  if ((tls.gate & kBusy) != 0) open_gate(tls.gate & ~kBusy);
  if (!try_close_gate()) return;
  const CallVisit thread;
  if (thread && !thread->calls.empty()) jump_to(*thread, registers_of(target, find_pointer_guard()));
}

void note_catch(const void* exception, Registers catcher) {
  if (tls.context == nullptr || !try_close_gate()) return;
  const CallVisit thread;
  const format::Ticks now = g_clock.now();
  if (!thread || !resume_in(*thread, catcher, now)) return;
  const CatchSite site(exception, catcher.ip - 1 - g_rules.rule_at(catcher.ip).function_offset);
  while (thread->calls.top_is_inlined() && site.encloses(tls.top->hook_site())) thread->calls.drop_top(now);
}

Unloading::Unloading() {
  atomic_add(g_suspensions.unloading, 1);
  forget_addresses();
}

Unloading::~Unloading() {
  forget_addresses();
  if (atomic_add(g_suspensions.unloading, -1) < 0) store_relaxed(g_suspensions.unloading, 0);  // forked meanwhile
}

}  // namespace hperf
