#include "agent/samples/cpu_accounts.h"

#include <sys/resource.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "agent/base/files.h"
#include "agent/base/own_descriptors.h"
#include "agent/calls/hook_state.h"
#include "agent/recording/recording_clock.h"

namespace hperf::agent {
namespace {

using format::Ticks;

constexpr uint64_t kShortestEventMicroseconds = 50, kShortestPreemptionMicroseconds = 5;

uint64_t less(uint64_t value, uint64_t part) { return value - std::min(value, part); }

// The second field of the thread's schedstat.
uint64_t read_run_queue_ns(uint32_t tid) {
  FixedText<64> path;
  path.add("/proc/self/task/", tid, "/schedstat");
  char text[80] = {};
  if (with_own_descriptors([&] { return read_file(path.c_str(), text); }) <= 0) return format::kNoReading;
  const std::string_view fields = text;
  if (fields.starts_with("0 0 0")) return format::kNoReading;  // the kernel keeps none
  uint64_t queued = 0;
  std::from_chars(text + fields.find(' ') + 1, fields.end(), queued);
  return queued;
}

}  // namespace

void CpuAccounts::start(format::Thread& thread, EventLog& events, bool is_new_thread) {
  *this = {};
  thread_ = &thread;
  events_ = &events;
  if (system_calls_forbidden()) return;
  if (is_new_thread) {
    const uint64_t age_ns = g_clock.nanoseconds_in(less(g_clock.now(), thread.start));
    first_ = last_ = {thread.start, read_clock_ns(CLOCK_MONOTONIC) - age_ns};
    return;
  }
  thread.cpu.at_start.preempted_ns = read_run_queue_ns(thread.tid);
  first_ = last_ = take_reading();
  thread.cpu.at_start.user_ns = thread.cpu.latest.user_ns;
  thread.cpu.at_start.kernel_ns = thread.cpu.latest.kernel_ns;
}

CpuAccounts::Reading CpuAccounts::take_reading() {
  // This also brings up to date the sum that getrusage splits.
  const uint64_t cpu_ns = read_clock_ns(CLOCK_THREAD_CPUTIME_ID);
  if (cpu_ns < last_.cpu_ns) return last_;  // this is a vfork child
  rusage usage{};
  sys(SYS_getrusage, RUSAGE_THREAD, &usage);
  const Reading reading{g_clock.now(), read_clock_ns(CLOCK_MONOTONIC), cpu_ns, uint64_t(usage.ru_nvcsw),
                        uint64_t(usage.ru_nivcsw)};
  const uint64_t kernel_ns =
      std::min<uint64_t>(cpu_ns, usage.ru_stime.tv_sec * 1'000'000'000 + usage.ru_stime.tv_usec * 1000);
  thread_->cpu.latest = {cpu_ns - kernel_ns, kernel_ns, format::kNoReading};
  thread_->cpu.latest_at = reading.at;
  return reading;
}

CpuAccounts::Stretch CpuAccounts::read() {
  const Reading before = std::exchange(last_, take_reading());
  const uint64_t wall_ns = std::max<uint64_t>(less(last_.wall_ns, before.wall_ns), 1);
  const Ticks off_cpu = scale(less(last_.at, before.at), less(wall_ns, last_.cpu_ns - before.cpu_ns), wall_ns);
  const uint64_t sleeps = last_.voluntary_switches - before.voluntary_switches;
  return {.start = before.at,
          .end = last_.at,
          .off_cpu = less(off_cpu, std::exchange(noted_ticks_, 0)),
          .has_blocked = sleeps > std::exchange(noted_waits_, 0),
          .may_have_blocked = sleeps > 0,
          .was_preempted = last_.forced_switches != before.forced_switches};
}

void CpuAccounts::add_event(const Stretch& stretch, Ticks waited) {
  const Ticks off_cpu = less(stretch.off_cpu, waited);
  const bool was_blocked = stretch.has_blocked && (waited == 0 || !stretch.was_preempted);
  // A hypervisor takes the CPU away with no context switch.
  if ((!was_blocked || stretch.was_preempted) &&
      off_cpu >= g_clock.ticks_in_microseconds(kShortestPreemptionMicroseconds))
    preempted_[preempted_count_++ % std::size(preempted_)] = {.end = stretch.end, .off_cpu = off_cpu};
  if (off_cpu < g_clock.ticks_in_microseconds(kShortestEventMicroseconds) || !g_settings.waits || !is_enabled()) return;
  const uint64_t microseconds = std::min<uint64_t>(g_clock.nanoseconds_in(off_cpu) / 1000, UINT32_MAX);
  events_->add_wait({.start = stretch.start,
                     .duration = less(stretch.end - stretch.start, waited),
                     .off_cpu_microseconds = static_cast<uint32_t>(microseconds)},
                    off_cpu, was_blocked ? 0 : format::kPreempted);
}

Ticks CpuAccounts::preempted_since(Ticks moment) const {
  Ticks sum = 0;
  for (const Stretch& stretch : preempted_) sum += stretch.end > moment ? stretch.off_cpu : 0;
  return sum;
}

void CpuAccounts::read_in_full() {
  if (system_calls_forbidden() || first_.at == 0) return;
  const Reading now = take_reading();
  const uint64_t at_start = thread_->cpu.at_start.preempted_ns;
  if (at_start == format::kNoReading) return;
  // A thread that never blocked was pre-empted whenever it did not run.
  thread_->cpu.latest.preempted_ns = now.voluntary_switches == first_.voluntary_switches
                                         ? at_start + less(now.wall_ns - first_.wall_ns, now.cpu_ns - first_.cpu_ns)
                                         : read_run_queue_ns(thread_->tid);
}

}  // namespace hperf::agent
