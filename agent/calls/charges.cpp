#include "agent/calls/charges.h"

#include <algorithm>

#include "agent/recording/recording_clock.h"

namespace hperf::agent {
namespace {

// A stretch that is shorter holds no context switch.
format::Ticks shortest_wait() { return g_clock.ticks_in_microseconds(8); }

void add_waiting(ThreadCalls& calls, format::Ticks waited, format::Ticks in_agent) {
  make_slow(*tls.top);
  tls.top->waited += waited;
  if (format::NodeExtra* extra = calls.tree.extra_of(*tls.top->node)) {
    extra->waiting += waited;
    extra->waiting_in_agent += std::min(waited, in_agent);
  }
}

}  // namespace

void charge_waiting_in_agent(ThreadCalls& calls, format::Ticks since, format::Ticks now) {
  if (now > since + shortest_wait() && !calls.stack.empty() && calls.counters.may_have_waited(now))
    add_waiting(calls, calls.counters.take_waiting(), now - since);
}

void charge_counts(ThreadCalls& calls) {
  uint64_t growth[format::kMaxCounters];
  calls.counters.take_counts(growth);
  add_counts(calls, growth);
}

void add_counts(ThreadCalls& calls, const uint64_t* growth) {
  format::NodeExtra* extra = calls.stack.empty() ? nullptr : calls.tree.extra_of(*tls.top->node);
  for (size_t index = 0; extra != nullptr && index < g_settings.counter_count; ++index) {
    extra->counters[index] += growth[index];
    calls.stack.counts_of_top()->values[index] += growth[index];
  }
}

bool charge_waiting(ThreadCalls& calls, format::Ticks now) {
  if (!calls.counters.may_have_waited(now)) return false;
  const format::Ticks waited = calls.counters.take_waiting();
  if (calls.stack.empty()) return true;
  const format::Ticks in_agent = std::max(g_clock.now(), now) - now;
  add_waiting(calls, waited, in_agent > shortest_wait() ? in_agent : 0);
  charge_agent_time(calls, now);
  return true;
}

}  // namespace hperf::agent
