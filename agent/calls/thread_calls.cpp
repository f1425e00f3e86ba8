#include "agent/calls/thread_calls.h"

#include <algorithm>
#include <utility>

#include "agent/calls/leaving.h"

namespace hperf::agent {

bool ThreadCalls::start(Arena& arena, format::Thread& thread, EventBudget budget, uintptr_t stack_top) {
  machine.start(stack_top);
  labels.close_from(1);
  if (std::exchange(has_pending_sites, false)) std::ranges::fill(pending_sites, PendingSite{});
  tree.start(arena, thread);
  places.clear();
  events.start(arena, thread, budget, g_settings.counter_count + g_settings.cpu_time);
  return stack.start(*tree.root());
}

void ThreadCalls::end(format::Ticks now) {
  drop_down_to(*this, stack.bottom(), now);
  tree.release();
  places.clear();
  stack.shrink();
}

}  // namespace hperf::agent
