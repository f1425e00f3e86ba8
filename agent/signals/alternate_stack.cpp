#include "agent/signals/alternate_stack.h"

#include "agent/base/memory.h"
#include "agent/base/next.h"
#include "agent/platform/syscall.h"

namespace hperf {
namespace {

constexpr stack_t kNoStack{.ss_flags = SS_DISABLE};

thread_local void* offered;

stack_t current_stack() {
  stack_t stack{};
  sys(SYS_sigaltstack, 0, &stack);
  return stack;
}

}  // namespace

void offer_alternate_stack(void* start) {
  if (is_sealed()) return;
  offered = start;
  const stack_t ours{.ss_sp = start, .ss_size = kAlternateStackBytes};
  if ((current_stack().ss_flags & SS_DISABLE) != 0) sys(SYS_sigaltstack, &ours, 0);
}

void withdraw_alternate_stack() {
  if (offered != nullptr && current_stack().ss_sp == offered) sys(SYS_sigaltstack, &kNoStack, 0);
}

int change_alternate_stack(const stack_t* stack, stack_t* before) {
  const int result = next().sigaltstack(stack, before);
  if (result != 0 || offered == nullptr) return result;
  if (before != nullptr && before->ss_sp == offered) *before = kNoStack;
  if (stack != nullptr) offer_alternate_stack(offered);
  return 0;
}

}  // namespace hperf
