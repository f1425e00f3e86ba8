#include "agent/hooks/sample_handler.h"

#include <cerrno>

#include "agent/base/own_mappings.h"
#include "agent/hooks/signal_handlers.h"
#include "agent/hooks/slow_path.h"

namespace hperf::agent {
namespace {

// From where the signal came, since no walk leads out of this handler.
void follow_pauses_from(ThreadContext& thread, const ucontext_t& interrupted) {
  const InsideAgent inside;
  const StackWalker::InHandler in_handler(thread.walker, interrupted);
  Registers frame = registers_of(interrupted);
  ++frame.ip;  // as if it were a return address
  follow_pauses(thread, frame);
}

void record_sample(ThreadContext& thread, uint64_t cpu_ns, const ucontext_t& interrupted) {
  if (tls.pause_switches_seen != pause_switches()) follow_pauses_from(thread, interrupted);
  const AgentWork work;
  follow_patches(thread);
  format::ThreadCpu& cpu = thread.record->cpu;
  const format::Ticks began = g_clock.now();
  const format::Ref stack = is_enabled() ? thread.stacks.add(thread.capture.of_interrupted(interrupted)) : 0;
  if (stack != 0) {
    thread.samples.add(stack, cpu_ns, began);
    reconsider_unhooked(stack, began);
  } else {
    cpu.unrecorded_ns += cpu_ns;
  }
  // A wait that is about to end needs the reading for itself, to learn that it blocked.
  if (thread.record->waiting.open.start == 0) thread.accounts.add_event(thread.accounts.read(), 0);
  g_clock.refresh_anchor(began);
  // Past this the thread was pre-empted, which is not the sampler's cost.
  constexpr uint64_t kLongestMicroseconds = 500;
  cpu.in_sampler += std::min(g_clock.now() - began, g_clock.ticks_in_microseconds(kLongestMicroseconds));
}

// Signals that are due together are stacked, so the sample finds the other's handler yet to begin. The time was spent
// where that one came from. A program's own timer on the CPU clock is always due with ours.
const ucontext_t& past_unstarted_handlers(const ucontext_t& interrupted) {
  const ucontext_t* context = &interrupted;
  while (registers_of(*context).ip == reinterpret_cast<uintptr_t>(&relay_signal))
    context = reinterpret_cast<const ucontext_t*>(third_argument_of(*context));
  return *context;
}

}  // namespace

void on_sample(const siginfo_t& info, const ucontext_t& context) {
  ThreadContext* thread = tls.context;
  if (thread == nullptr || thread->record == nullptr || g_epoch.value == 0 || system_calls_forbidden()) return;
  const int saved_errno = errno;
  const ucontext_t& interrupted = past_unstarted_handlers(context);
  const uint64_t cpu_ns = thread->timer.weigh(info);
  if (cpu_ns != 0 && !is_inside_agent() && !is_agent_code(registers_of(interrupted).ip)) {
    record_sample(*thread, cpu_ns, interrupted);
  } else if (is_paused()) {
    thread->record->cpu.unrecorded_ns += cpu_ns;
  } else if (cpu_ns != 0) {
    ++thread->record->cpu.agent_samples;
    thread->record->cpu.agent_sampled_ns += cpu_ns;
  }
  errno = saved_errno;
}

}  // namespace hperf::agent
