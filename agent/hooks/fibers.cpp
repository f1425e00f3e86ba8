#include "agent/hooks/fibers.h"

#include "agent/calls/saved_calls.h"
#include "agent/hooks/control_flow.h"
#include "agent/hooks/slow_path.h"
#include "agent/stacks/paused_fibers.h"

namespace hperf::agent {
namespace {

// Only makecontext sets a context's stack; in any other it is whatever the memory held. On AArch64 a new fiber's
// stack pointer is its stack's very end.
AddressRange stack_of(const ucontext_t& context) {
  constexpr size_t kLargestFiberStack = size_t{1} << 30;
  const AddressRange stack{reinterpret_cast<uintptr_t>(context.uc_stack.ss_sp), context.uc_stack.ss_size};
  return stack.size <= kLargestFiberStack && stack.contains(registers_of(context).sp - 1) ? stack : AddressRange{};
}

}  // namespace

void note_context_switch(const ucontext_t* from, uintptr_t sp, const ucontext_t& to) {
  if (!try_enter_agent()) return;
  const SlowHook thread;
  if (!thread) return;
  ThreadCalls& calls = thread->calls;
  const format::Ticks now = g_clock.now();
  const uintptr_t target_sp = registers_of(to).sp;
  const AddressRange stack = calls.machine.side_stack().contains(sp) ? calls.machine.side_stack() : AddressRange{};
  if (from != nullptr && calls.stack.top_is_inlined()) calls.stack.mark_jump_target();
  if (stack.contains(target_sp - 1)) return jump_to(*thread, registers_of(to));

  const auto key = reinterpret_cast<uintptr_t>(stack.size != 0 ? from : nullptr);
  pause_fiber(calls, count_calls_within(calls, stack), key, {sp, stack}, now);
  calls.machine.leave_fiber();
  if (resume_fiber(calls, reinterpret_cast<uintptr_t>(&to), target_sp, g_clock.now())) return;
  calls.machine.set_side_stack(stack_of(to));
  if (from == nullptr && calls.machine.side_stack().size == 0) jump_to(*thread, registers_of(to));
}

void note_stack_switch(const Registers& caller) {
  if (tls.context == nullptr || !try_enter_agent()) return;
  if (ThreadContext* thread = current_thread()) announce_stack_switch(thread->calls, thread->walker, caller);
  leave_agent();
}

}  // namespace hperf::agent
