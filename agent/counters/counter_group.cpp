#include "agent/counters/counter_group.h"

#include <fcntl.h>
#include <sys/resource.h>
#include <sys/syscall.h>

#include <algorithm>
#include <charconv>
#include <type_traits>

#include "agent/platform/syscall.h"

namespace hperf {
namespace {

static_assert(std::is_trivial_v<CounterGroup>);

bool is_hardware(const CounterKind& kind) { return kind.type != PERF_TYPE_SOFTWARE; }

bool is_switches(const CounterKind& kind) {
  return !is_hardware(kind) && kind.config == PERF_COUNT_SW_CONTEXT_SWITCHES;
}

// The counter's value in `usage`, or -1 if it has none there.
long usage_value(const CounterKind& kind, const rusage& usage) {
  if (is_hardware(kind)) return -1;
  switch (kind.config) {
    case PERF_COUNT_SW_PAGE_FAULTS: return usage.ru_minflt + usage.ru_majflt;
    case PERF_COUNT_SW_PAGE_FAULTS_MIN: return usage.ru_minflt;
    case PERF_COUNT_SW_PAGE_FAULTS_MAJ: return usage.ru_majflt;
    case PERF_COUNT_SW_CONTEXT_SWITCHES: return usage.ru_nvcsw + usage.ru_nivcsw;
    default: return -1;
  }
}

// 0 if there is no such PMU.
uint32_t read_pmu_type(const char* path) {
  const long file = sys(SYS_openat, AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
  if (file < 0) return 0;
  char text[16] = {};
  sys(SYS_read, file, text, sizeof text);
  sys(SYS_close, file);
  uint32_t type = 0;
  std::from_chars(text, text + sizeof text, type);
  return type;
}

}  // namespace

void CounterGroup::open(std::span<const CounterKind* const> kinds) {
  *this = {};
  size_ = std::min(kinds.size(), kMaxCounters);
  bool has_hardware = false;
  bool has_faults = false;
  for (size_t i = 0; i < size_; ++i) {
    const CounterKind& kind = *(kinds_[i] = kinds[i]);
    if (is_hardware(kind)) {
      has_hardware = true;
    } else if (usage_value(kind, {}) >= 0) {
      has_usage_ = true;
      has_faults |= !is_switches(kind);
    } else {
      errors_[i] = software_.add(i, kind, 0);
    }
  }
  software_.start();
  settle(software_);
  has_software_ = has_usage_ || software_.size() != 0;
  if (has_usage_ && !has_faults && switches_.open()) switch_word_ = *switches_.word();
  if (has_usage_) read_usage();
  if (has_hardware) open_hardware();
}

void CounterGroup::open_hardware() {
  const uint32_t pmus[kMaxCoreKinds] = {read_pmu_type("/sys/bus/event_source/devices/cpu_core/type"),
                                        read_pmu_type("/sys/bus/event_source/devices/cpu_atom/type")};
  core_kinds_ = pmus[1] != 0 ? 2 : 1;
  // The kernel accepts any group that would fit an empty PMU, and never runs it if the NMI watchdog holds a counter.
  while (!try_hardware(pmus) && hardware_[0].size() > 1) {
    errors_[hardware_[0].last_slot()] = kCounterDoesNotFit;
    for (PerfGroup& group : hardware_) group.close();
  }
  for (PerfGroup& group : hardware_) settle(group);
}

bool CounterGroup::try_hardware(const uint32_t* pmus) {
  bool running = false;
  for (size_t core = 0; core < core_kinds_; ++core) {
    for (size_t i = 0; i < size_; ++i) {
      if (is_hardware(*kinds_[i]) && errors_[i] == 0) errors_[i] = hardware_[core].add(i, *kinds_[i], pmus[core]);
    }
    running |= hardware_[core].start();
  }
  return running;
}

void CounterGroup::settle(PerfGroup& group) {
  const int error = group.settle();
  if (error == 0) return;
  for (size_t i = 0; i < size_; ++i) {
    if (group.holds(i)) errors_[i] = error;
  }
  group.close();
}

void CounterGroup::close() {
  for (PerfGroup& group : hardware_) group.close();
  software_.close();
  switches_.close();
  *this = {};
}

void CounterGroup::forget_after_fork() {
  for (PerfGroup& group : hardware_) group.forget_after_fork();
  software_.forget_after_fork();
  switches_.forget_after_fork();
  *this = {};
}

void CounterGroup::read_software(uint64_t* values) {
  software_.add_values(values);
  if (!has_usage_) return;
  if (const volatile uint32_t* word = switches_.word(); word == nullptr) {
    read_usage();
  } else if (*word != switch_word_) {
    switch_word_ = *word;
    read_usage();
  }
  for (size_t i = 0; i < size_; ++i) values[i] += usage_[i];
}

void CounterGroup::read_usage() {
  rusage usage{};
  const long result = sys(SYS_getrusage, RUSAGE_THREAD, &usage);
  for (size_t i = 0; i < size_; ++i) {
    const long value = usage_value(*kinds_[i], usage);
    if (value < 0) continue;
    if (result == 0) {
      usage_[i] = value;
    } else {
      errors_[i] = -result;
    }
  }
}

int CounterGroup::error(size_t i) const {
  if (i >= size_) return kCounterDoesNotFit;
  if (errors_[i] != 0) return errors_[i];
  if (!is_hardware(*kinds_[i])) return software_.holds(i) && software_.lost() ? kCounterLost : 0;
  if (hardware_[0].lost() || hardware_[1].lost()) return kCounterLost;
  return hardware_times().running_ns == 0 ? kCounterNeverRan : 0;
}

bool CounterGroup::multiplexed() const {
  // The groups of a hybrid CPU start a moment apart, which is no sharing.
  const auto [enabled_ns, running_ns] = hardware_times();
  return running_ns + enabled_ns / 1000 < enabled_ns;
}

PerfGroup::Times CounterGroup::hardware_times() const {
  PerfGroup::Times sum{};
  for (const PerfGroup& group : hardware_) {
    const PerfGroup::Times times = group.times();
    sum.enabled_ns = std::max(sum.enabled_ns, times.enabled_ns);
    sum.running_ns += times.running_ns;
  }
  return sum;
}

}  // namespace hperf
