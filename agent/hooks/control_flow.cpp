#include "agent/hooks/control_flow.h"

#include "agent/calls/leaving.h"
#include "agent/hooks/fibers.h"
#include "agent/hooks/slow_path.h"
#include "agent/process/fork.h"
#include "agent/process/image.h"
#include "agent/signals/alternate_stack.h"
#include "agent/unwind/catch_site.h"

namespace hperf::agent {
namespace {

[[gnu::noinline]] uintptr_t find_pointer_guard() {
  jmp_buf here;
  _setjmp(here);
  return registers_of(*here, 0).sp ^ current_registers().sp;
}

// Closes the calls below `frame`. Returns whether the innermost one left was inlined into that very frame.
bool resume_in(ThreadContext& thread, Registers frame, format::Ticks now) {
  drop_dead(thread.calls, frame.sp, now);
  if (!thread.calls.machine.side_stack().contains(frame.sp)) thread.calls.machine.set_side_stack({});
  if (!thread.calls.stack.top_is_inlined()) return false;
  thread.walker.begin(frame.sp);
  return thread.walker.step(frame, g_rules.rule_at(frame.ip)) && frame.ip == tls.top->call_site &&
         frame.sp >= tls.top->base();
}

// A jump out of a signal handler ends its calls. One out of a fiber only pauses them.
bool is_on_another_stack(const MachineStacks& machine, uintptr_t target) {
  const uintptr_t here = current_registers().sp;
  if (machine.side_stack().contains(target) || is_on_alternate_stack(here)) return false;
  const bool is_within_fiber = machine.fiber() != 0 && target >= here && target <= machine.fiber();
  return !is_within_fiber && !(machine.own_stack().contains(here) && machine.own_stack().contains(target));
}

void forget_addresses() {
  notice_fork();
  if (!is_recording()) return;
  g_rules.invalidate();
  start_new_epoch();
}

}  // namespace

void jump_to(ThreadContext& thread, Registers target) {
  const format::Ticks now = g_clock.now();
  if (!resume_in(thread, target, now)) return;
  while (thread.calls.stack.top_is_inlined() && !tls.top->has(kJumpTargetFrame)) drop_top(thread.calls, now);
}

void note_setjmp() {
  if (tls.context == nullptr || !tls.context->calls.stack.top_is_inlined() || !try_enter_agent()) return;
  const SlowHook thread;
  if (thread) thread->calls.stack.mark_jump_target();
}

void note_longjmp(const __jmp_buf_tag& target) {
  if (tls.context == nullptr) return;
  // A handler that the agent could not put off is leaving the hook that it interrupted.
  if (is_inside_agent()) leave_agent();
  if (!try_enter_agent()) return;
  const Registers there = registers_of(target, find_pointer_guard());
  if (is_on_another_stack(tls.context->calls.machine, there.sp)) {
    leave_agent();
    return note_stack_switch(current_registers());
  }
  const SlowHook thread;
  if (thread && !thread->calls.stack.empty()) jump_to(*thread, there);
}

void note_catch(const void* exception, Registers catcher) {
  if (tls.context == nullptr || !try_enter_agent()) return;
  const SlowHook thread;
  const format::Ticks now = g_clock.now();
  if (!thread || !resume_in(*thread, catcher, now)) return;
  const CatchSite site(exception, catcher.ip - 1 - g_rules.rule_at(catcher.ip).function_offset);
  while (thread->calls.stack.top_is_inlined() && site.encloses(tls.top->hook_site())) drop_top(thread->calls, now);
}

Unloading::Unloading() {
  atomic_add(g_suspensions.unloading, 1);
  forget_addresses();
  if (const InsideAgent inside; !inside.is_nested() && is_recording()) finish_patching();
}

Unloading::~Unloading() {
  forget_addresses();
  if (atomic_add(g_suspensions.unloading, -1) < 0) store_relaxed(g_suspensions.unloading, 0);  // forked meanwhile
}

}  // namespace hperf::agent
