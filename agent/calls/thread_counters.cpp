#include "agent/calls/thread_counters.h"

#include <algorithm>

#include "agent/base/memory.h"
#include "agent/calls/hook_state.h"
#include "agent/recording/recording_clock.h"
#include "agent/settings/settings.h"

namespace hperf::agent {
namespace {

// Without a watch, hooks this far apart may have had a context switch between them.
constexpr uint64_t kSuspectGapMicroseconds = 8;
constexpr uint64_t kResyncMicroseconds = 1000;

const uint32_t kNeverSwitched = 0;

}  // namespace

bool ThreadCounters::start(format::Thread& thread) {
  *this = {};
  thread_ = &thread;
  tls.switches = &kNeverSwitched;
  tls.switches_seen = kNeverSwitched;
  running_ = !system_calls_forbidden();
  if (!running_) {
    std::fill_n(thread.counter_errors, g_settings.counter_count, EPERM);
    return true;
  }
  if (g_settings.counter_count > 0) {
    counters_.open({g_settings.counters, g_settings.counter_count});
    publish_health();
    resume_counts();
  }
  if (!g_settings.cpu_time) return true;
  if (switches_.open()) tls.switches = switches_.word();
  take_waiting();
  return switches_.word() != nullptr;
}

void ThreadCounters::stop() {
  if (!running_ || system_calls_forbidden()) return;
  running_ = false;
  if (switches_.word() == tls.switches) tls.switches = &kNeverSwitched;
  switches_.close();
  publish_health();
  counters_.close();
}

void ThreadCounters::forget_after_fork() {
  running_ = false;
  counters_.forget_after_fork();
  switches_.forget_after_fork();
}

void ThreadCounters::publish_health() {
  if (g_settings.counter_count == 0) return;
  thread_->counters_multiplexed = counters_.multiplexed();
  for (size_t index = 0; index < g_settings.counter_count; ++index)
    thread_->counter_errors[index] = counters_.error(index);
}

void ThreadCounters::take_counts(uint64_t* growth) {
  if (system_calls_forbidden()) {  // reading may take a system call
    std::fill_n(thread_->counter_errors, g_settings.counter_count, EPERM);
    std::fill_n(growth, g_settings.counter_count, 0);
    return;
  }
  std::copy_n(counts_, format::kMaxCounters, growth);
  counters_.read(growth);
  for (size_t index = 0; index < g_settings.counter_count; ++index) growth[index] -= counts_[index];
  if (running_) publish_health();  // any reading may be the last
}

bool ThreadCounters::may_have_waited(format::Ticks now) {
  if (!running_ || system_calls_forbidden()) {
    tls.switches_seen = *tls.switches;
    return false;
  }
  const format::Ticks gap = now - last_look_;
  last_look_ = now;
  if (static_cast<int64_t>(now - thread_->cpu_synced) >
      static_cast<int64_t>(g_clock.ticks_in_microseconds(kResyncMicroseconds)))
    return true;
  return switches_.word() != nullptr ? *tls.switches != tls.switches_seen
                                     : gap > g_clock.ticks_in_microseconds(kSuspectGapMicroseconds);
}

format::Ticks ThreadCounters::take_waiting() {
  uint64_t cpu_ns = 0, wall_ns = 0;
  format::Ticks now = 0;
  // Reading the CPU clock invites the scheduler, and a switch there belongs between no two readings.
  for (int attempt = 0; attempt == 0 || (attempt < 3 && tls.switches_seen != *tls.switches); ++attempt) {
    tls.switches_seen = *tls.switches;
    cpu_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    wall_ns = read_clock_ns(CLOCK_MONOTONIC);
    now = g_clock.now();
  }
  const uint64_t wall = wall_ns - synced_wall_ns_;
  const uint64_t running = cpu_ns - thread_->cpu_synced_ns;
  const uint64_t ticks = now - thread_->cpu_synced;
  synced_wall_ns_ = wall_ns;
  thread_->cpu_synced_ns = cpu_ns;
  thread_->cpu_synced = last_look_ = now;
  return wall > running ? scale(ticks, wall - running, wall) : 0;
}

}  // namespace hperf::agent
