#include "agent/hooks/control_flow.h"

#include "agent/hooks/visit.h"
#include "agent/process/image.h"

namespace hperf {
namespace {

// Only makecontext sets a context's stack; in any other it is whatever the memory held.
AddressRange stack_of(const ucontext_t& context) {
  constexpr size_t kLargestFiberStack = size_t{1} << 30;
  const AddressRange stack{reinterpret_cast<uintptr_t>(context.uc_stack.ss_sp), context.uc_stack.ss_size};
  return stack.size <= kLargestFiberStack && stack.contains(registers_of(context).sp) ? stack : AddressRange{};
}

void forget_addresses() {
  notice_fork();
  if (!is_recording()) return;
  g_rules.invalidate();
  change_salt();
}

}  // namespace

void note_longjmp() {
  if (tls.context == nullptr) return;
  // A handler that the agent could not put off is leaving the hook that it interrupted.
  if ((tls.gate & kBusy) != 0) open_gate(tls.gate & ~kBusy);
  if (!try_close_gate()) return;
  const CallVisit thread;
  if (thread) thread->calls.note_jump(g_clock.now());
}

void note_catch(uintptr_t sp) {
  if (tls.context == nullptr || !try_close_gate()) return;
  const CallVisit thread;
  if (thread) thread->calls.drop_dead(sp, g_clock.now());
}

FiberPause::FiberPause(const ucontext_t& target) {
  if (tls.context == nullptr || !try_close_gate()) return;
  const CallVisit thread;
  if (!thread) return;
  CallStack& calls = thread->calls;
  if (calls.guest_stack().contains(reinterpret_cast<uintptr_t>(this))) own_stack_ = calls.guest_stack();
  // setcontext can also be a jump within the fiber.
  if (own_stack_.contains(registers_of(target).sp)) return;
  frame_count_ = calls.save(frames_, &own_stack_);
  const format::Ticks now = g_clock.now();
  while (!calls.empty() && own_stack_.contains(tls.top->base() - 1)) calls.drop_top(now);
  calls.set_guest_stack(stack_of(target));
}

FiberPause::~FiberPause() {
  if (tls.context == nullptr || !try_close_gate()) return;
  const CallVisit thread;
  if (!thread) return;
  thread->calls.set_guest_stack(own_stack_);
  thread->calls.reopen({frames_, frame_count_});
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
