// What is charged to the innermost call between its hooks.
#pragma once

#include <algorithm>

#include "agent/calls/thread_calls.h"
#include "agent/recording/recording_clock.h"

namespace hperf::agent {

void charge_waiting_in_agent(ThreadCalls& calls, format::Ticks since, format::Ticks now);

// The time since then was the agent's own. Returns its length.
[[gnu::always_inline]] inline format::Ticks charge_agent_time(ThreadCalls& calls, format::Ticks since) {
  const format::Ticks now = std::max(g_clock.now(), since);
  add_agent_time(*tls.top, (now - since) * format::kOverheadPerTick);
  if (g_settings.cpu_time) [[unlikely]]
    charge_waiting_in_agent(calls, since, now);
  return now - since;
}

// The counters' growth since the thread last left the agent.
void charge_counts(ThreadCalls& calls);
void add_counts(ThreadCalls& calls, const uint64_t* growth);
// With cpu-time: the time off the CPU. Returns whether finding that out took time.
bool charge_waiting(ThreadCalls& calls, format::Ticks now);

}  // namespace hperf::agent
