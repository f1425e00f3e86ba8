#include "agent/hooks/sample_handler.h"

#include <cerrno>

#include "agent/base/own_mappings.h"
#include "agent/hooks/slow_path.h"

namespace hperf::agent {
namespace {

void record_sample(ThreadContext& thread, uint64_t cpu_ns, const ucontext_t& interrupted) {
  const AgentWork work;
  format::ThreadCpu& cpu = thread.record->cpu;
  const format::Ticks began = g_clock.now();
  const format::Ref stack = is_enabled() ? thread.stacks.add(thread.capture.of_interrupted(interrupted)) : 0;
  if (stack != 0) {
    thread.samples.add(stack, cpu_ns, began);
  } else {
    cpu.unrecorded_ns += cpu_ns;
  }
  const CpuAccounts::Stretch stretch = thread.accounts.read();
  if (g_settings.waits) thread.accounts.add_event(stretch, 0);
  g_clock.refresh_anchor(began);
  // Past this the thread was pre-empted, which is not the sampler's cost.
  constexpr uint64_t kLongestMicroseconds = 500;
  cpu.in_sampler += std::min(g_clock.now() - began, g_clock.ticks_in_microseconds(kLongestMicroseconds));
}

}  // namespace

void on_sample(const siginfo_t& info, const ucontext_t& interrupted) {
  ThreadContext* thread = tls.context;
  if (thread == nullptr || thread->record == nullptr || g_epoch.value == 0 || system_calls_forbidden()) return;
  const int saved_errno = errno;
  const uint64_t cpu_ns = thread->timer.weigh(info);
  if (cpu_ns != 0 && (is_inside_agent() || is_agent_code(registers_of(interrupted).ip))) {
    ++thread->record->cpu.agent_samples;
    thread->record->cpu.agent_sampled_ns += cpu_ns;
  } else if (cpu_ns != 0) {
    record_sample(*thread, cpu_ns, interrupted);
  }
  errno = saved_errno;
}

}  // namespace hperf::agent
