#include "agent/signals/alternate_stack.h"

#include <cerrno>
#include <utility>

#include "agent/base/memory.h"
#include "agent/base/next.h"
#include "agent/base/readable.h"
#include "agent/platform/signal_frame.h"

namespace hperf::agent {
namespace {

constexpr stack_t kNoStack{.ss_flags = SS_DISABLE};
constexpr int kAutoDisarm = static_cast<int>(1U << 31);

thread_local constinit struct {
  AddressRange agents;
  AddressRange programs;
  AddressRange threads;
  AddressRange disarmed;
  bool disarms;  // the program's is none while a handler runs
} stacks{};

AddressRange range_of(const stack_t& stack) {
  if ((stack.ss_flags & SS_DISABLE) != 0) return {};
  return {reinterpret_cast<uintptr_t>(stack.ss_sp), stack.ss_size};
}

stack_t as_stack(AddressRange range, int flags = 0) {
  return range.size == 0 ? kNoStack : stack_t{reinterpret_cast<void*>(range.start), flags, range.size};
}

stack_t programs_stack() { return as_stack(stacks.programs, stacks.disarms ? kAutoDisarm : 0); }

AddressRange kernels_stack() {
  stack_t stack{};
  sys(SYS_sigaltstack, 0, &stack);
  return range_of(stack);
}

bool is_offered() { return stacks.agents.size != 0 && kernels_stack().start == stacks.agents.start; }

void give_kernel(const stack_t& stack) { sys(SYS_sigaltstack, &stack, 0); }

uintptr_t stack_pointer() { return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)); }

// Has the kernel judge the request. Returns 0 or -errno.
long try_stack(const stack_t* stack) {
  if (system_calls_forbidden()) return 0;
  const SignalsBlocked blocked;
  const long result = sys(SYS_sigaltstack, stack, 0);
  give_kernel(as_stack(stacks.agents));
  return result;
}

}  // namespace

void offer_alternate_stack(AddressRange stack) {
  if (system_calls_forbidden()) return;
  stacks.agents = stack;
  if (kernels_stack().size == 0) give_kernel(as_stack(stack));
}

void withdraw_alternate_stack() {
  if (is_offered()) give_kernel(programs_stack());
}

void note_thread_stack(AddressRange stack) { stacks.threads = stack; }

AddressRange thread_stack() { return stacks.threads; }
AddressRange agents_alternate_stack() { return stacks.agents; }
bool is_on_alternate_stack(uintptr_t sp) {
  return stacks.agents.contains(sp) || stacks.programs.contains(sp) || stacks.disarmed.contains(sp);
}

int change_alternate_stack(const stack_t* stack, stack_t* before) {
  if (!is_offered()) {
    stacks.programs = {};
    const int result = next().sigaltstack(stack, before);
    if (stack != nullptr && stacks.agents.size != 0) offer_alternate_stack(stacks.agents);
    return result;
  }
  stack_t old = programs_stack();
  const bool is_on_it = stacks.programs.contains(stack_pointer());
  if (is_on_it) old.ss_flags |= SS_ONSTACK;
  if (stack != nullptr) {
    if (const long result = is_on_it ? -EPERM : try_stack(stack); result < 0) {
      errno = static_cast<int>(-result);
      return -1;
    }
    stacks.programs.size = 0;  // a signal may come between
    compiler_barrier();
    stacks.programs.start = range_of(*stack).start;
    stacks.disarms = (stack->ss_flags & kAutoDisarm) != 0;
    compiler_barrier();
    stacks.programs.size = range_of(*stack).size;
    if (system_calls_forbidden()) give_kernel(*stack);
  }
  if (before != nullptr) *before = old;
  return 0;
}

HandlerPlace place_for_handler(const ucontext_t& interrupted) {
  using Kind = HandlerPlace::Kind;
  const uintptr_t sp = registers_of(interrupted).sp;
  if (!stacks.agents.contains(reinterpret_cast<uintptr_t>(&interrupted)) || stacks.agents.contains(sp))
    return {Kind::kWhereItIs};
  const uintptr_t frame_end = stacks.agents.end();
  const uintptr_t needed = frame_end - signal_frame_start(interrupted) + kSignalFrameAlignment;
  if (stacks.programs.size != 0) {
    const uintptr_t top = stacks.programs.contains(sp) ? sp - kRedZoneBytes : stacks.programs.end();
    return {top >= stacks.programs.start + needed ? Kind::kElsewhere : Kind::kNoRoom, frame_end, top};
  }
  const uintptr_t top = sp - kRedZoneBytes;
  // Any other stack may be a goroutine's, whose runtime has found the agent's alternate stack and counts on it.
  if (!stacks.threads.contains(sp))
    return {system_calls_forbidden() || is_readable({sp, 1}) ? Kind::kWhereItIs : Kind::kNoRoom};
  return {system_calls_forbidden() || is_readable({top - needed, needed}) ? Kind::kElsewhere : Kind::kNoRoom, frame_end,
          top};
}

HandlerStack::HandlerStack(const ucontext_t& interrupted) {
  for (const AddressRange stack : {range_of(interrupted.uc_stack), stacks.programs}) {
    if (stack.contains(stack_pointer())) range_ = stack;
  }
  disarmed_ = stacks.disarms && stacks.programs.contains(stack_pointer());
  if (disarmed_) stacks.disarmed = std::exchange(stacks.programs, {});
}

HandlerStack::~HandlerStack() {
  if (!disarmed_) return;
  stacks.programs = std::exchange(stacks.disarmed, {});
  stacks.disarms = true;
}

}  // namespace hperf::agent
