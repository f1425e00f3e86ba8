#include <fmt/format.h>
#include <hperf/measure.h>

#include <fstream>
#include <memory>
#include <new>

#include "agent/counters/counter_group.h"
#include "agent/platform/clock.h"
#include "collector/doctor/checks.h"
#include "collector/support/units.h"

namespace hperf::doctor {
namespace {

// The first word of a file of /proc or /sys.
std::string read_setting(const char* path) {
  std::string word = "unknown";
  std::ifstream(path) >> word;
  return word;
}

void read_the_clock(void*, size_t repetitions) {
  for (size_t i = 0; i < repetitions; ++i) HPERF_MEASURE_KEEP(read_ticks());
}

void call_clock_gettime(void*, size_t repetitions) {
  for (size_t i = 0; i < repetitions; ++i) read_clock_ns(CLOCK_MONOTONIC);
}

// The kernel refuses these two at once, so they show the bare price of entering it.
void make_unknown_system_calls(void*, size_t repetitions) {
  constexpr long kNoSuchCall = 100'000;
  for (size_t i = 0; i < repetitions; ++i) sys(kNoSuchCall);
}

void make_bad_prctls(void*, size_t repetitions) {
  constexpr long kNoSuchOption = -1;
  for (size_t i = 0; i < repetitions; ++i) sys(SYS_prctl, kNoSuchOption);
}

void read_counters(void* group, size_t repetitions) {
  uint64_t values[kMaxCounters];
  for (size_t i = 0; i < repetitions; ++i) static_cast<CounterGroup*>(group)->read(values);
}

std::string cost_of(hperf_measure_work work, void* argument = nullptr) {
  constexpr size_t kMaxRepetitions = 64;
  const std::unique_ptr<hperf_measure, void (*)(hperf_measure*)> measure(hperf_measure_init(), hperf_measure_deinit);
  if (!measure) throw std::bad_alloc();
  hperf_cost cost;
  if (hperf_measure_cost(measure.get(), work, argument, kMaxRepetitions, &cost) != HPERF_MEASURE_OK) {
    return "an unknown time (the machine is too busy)";
  }
  return format_duration(cost.per_repetition_ns);
}

Finding check_clock() {
  if (cycle_clock_is_trusted()) {
    return {Health::kFine, "clock", fmt::format("{}; a reading takes {}", kCycleClockSource, cost_of(read_the_clock))};
  }
  return {Health::kLimited, "clock",
          fmt::format("{} is not steady here, so calls are timed with clock_gettime, which takes {}", kCycleClockSource,
                      cost_of(call_clock_gettime))};
}

Finding check_permission() {
  const std::string setting = "kernel.perf_event_paranoid is " + read_setting("/proc/sys/kernel/perf_event_paranoid");
  PerfEvent event{};
  const int error = event.open(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY, nullptr);
  event.close();
  if (error == 0) return {Health::kFine, "permission", "this user may open counters; " + setting};
  return {Health::kLimited, "permission", fmt::format("{} ({})", explain_counter_error(error), setting)};
}

Finding check_cpu_time() {
  SwitchWatch watch{};
  const bool watching = watch.open();
  watch.close();
  return {Health::kFine, "cpu-time",
          watching ? "needs a system call only now and then" : "works, but slowly without that permission"};
}

Finding check_user_reads(const CounterGroup& group) {
  if (group.error(0) != 0) return {Health::kLimited, "rdpmc", "there is no hardware counter to read"};
  if (group.in_user_space()) return {Health::kFine, "rdpmc", "hardware counters are read without a system call"};
  return {Health::kLimited, "rdpmc", fmt::format("each read is a system call; as root, run: {}", kAllowUserReads)};
}

}  // namespace

Findings check_clock_and_kernel() {
  return {check_clock(),
          {Health::kFine, "unknown system call", "takes " + cost_of(make_unknown_system_calls)},
          {Health::kFine, "bad prctl", "takes " + cost_of(make_bad_prctls)}};
}

Findings check_counters() {
  Findings findings = {check_permission(), check_cpu_time()};
  Finding user_reads;
  int last_error = 0;
  for (const std::string_view name : {"page-faults", "context-switches", "cycles", "instructions", "branches",
                                      "branch-misses", "cache-references", "cache-misses"}) {
    const CounterKind* const kinds[] = {find_counter(name)};
    CounterGroup group{};
    group.open(kinds);
    const int error = group.error(0);
    if (error == 0) {
      findings.push_back({Health::kFine, kinds[0]->name, "a read takes " + cost_of(read_counters, &group)});
    } else {
      findings.push_back(
          {Health::kLimited, kinds[0]->name, error == last_error ? "likewise" : explain_counter_error(error)});
    }
    last_error = error;
    if (name == "instructions") user_reads = check_user_reads(group);
    group.close();
  }
  findings.push_back(user_reads);
  return findings;
}

}  // namespace hperf::doctor
