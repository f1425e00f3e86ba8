#include "agent/stacks/stack_switches.h"

#include <algorithm>

#include "agent/calls/saved_calls.h"
#include "agent/recording/recording_clock.h"
#include "agent/stacks/paused_fibers.h"

namespace hperf::agent {
namespace {

// The stack pointer of the outermost frame, or 0 if the stack leads into the thread's own, as a signal handler's does.
uintptr_t find_outermost(const MachineStacks& machine, StackWalker& walker, Registers frame) {
  constexpr int kMostSteps = 100'000;
  walker.begin(frame.sp);
  for (int step = 0; step < kMostSteps; ++step) {
    if (machine.own_stack().contains(frame.sp)) return 0;
    if (machine.fiber() != 0 && machine.side_stack().contains(frame.sp)) return machine.fiber();
    const uintptr_t sp = frame.sp;
    if (!walker.step(frame, g_rules.rule_at(frame.ip, walker.patience()))) return sp;
  }
  return 0;
}

// The fast path may have pushed calls below the part of the stack that is known.
size_t calls_on_fiber(const ThreadCalls& calls) {
  const ShadowFrame* frame = tls.top;
  while (frame != calls.stack.bottom() && !calls.machine.own_stack().contains(frame->base() - 1)) --frame;
  return tls.top - frame;
}

// It makes no assumption about the ones before, so a thread with such fibers takes no fast path.
void watch_every_hook(MachineStacks& machine) {
  machine.start_watching();
  tls.mode = kAlwaysSlow | (tls.mode & kInside);
}

}  // namespace

bool switch_stacks(ThreadCalls& calls, StackWalker& walker, const Registers& frame) {
  MachineStacks& machine = calls.machine;
  if ((header().flags & format::kInstrumented) == 0) return false;  // there are no calls to carry over
  const bool is_on_own = machine.own_stack().contains(frame.sp);
  const uintptr_t fiber = is_on_own ? 0 : find_outermost(machine, walker, frame);
  if (fiber == machine.fiber()) {
    if (fiber != 0) machine.enter_fiber(fiber, frame.sp);  // it is deeper than before
    return false;
  }
  if (fiber == 0 && !is_on_own) return false;

  const format::Ticks now = g_clock.now();
  const bool was_on_fiber = machine.fiber() != 0;
  const bool knows_last = machine.is_watching() && (machine.is_switch_announced() || !was_on_fiber);
  const format::Ticks moment = knows_last ? std::min(machine.last_seen(), now) : now;
  pause_fiber(calls, calls_on_fiber(calls), machine.fiber(), {0, machine.side_stack()}, moment);
  machine.leave_fiber();
  if (fiber != 0) {
    watch_every_hook(machine);
    resume_fiber(calls, fiber, 0, moment);
    machine.enter_fiber(fiber, frame.sp);
  }
  machine.note_seen(now);
  return true;
}

void announce_stack_switch(ThreadCalls& calls, StackWalker& walker, const Registers& frame) {
  if ((header().flags & format::kInstrumented) == 0) return;
  MachineStacks& machine = calls.machine;
  follow_stack_switch(calls, walker, frame);
  if (machine.fiber() == 0 && machine.side_stack().contains(frame.sp)) {  // one that makecontext has started
    if (const uintptr_t fiber = find_outermost(machine, walker, frame)) machine.enter_fiber(fiber, frame.sp);
  }
  watch_every_hook(machine);
  machine.announce_switch(g_clock.now());
}

}  // namespace hperf::agent
