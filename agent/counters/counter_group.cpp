#include "agent/counters/counter_group.h"

#include <sys/resource.h>
#include <sys/syscall.h>

#include <algorithm>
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

}  // namespace

void CounterGroup::open(std::span<const CounterKind* const> kinds, const CorePmus* pmus) {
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
  if (has_hardware) open_hardware(pmus != nullptr ? *pmus : core_pmus());
}

void CounterGroup::open_hardware(const CorePmus& pmus) {
  fit_hardware(pmus);
  if (pmus.count > 1 && hardware_[0].size() == 0) {  // Older kernels let no event name its PMU on Arm.
    for (size_t i = 0; i < size_; ++i) {
      if (is_hardware(*kinds_[i])) errors_[i] = 0;
    }
    fit_hardware({.count = 1});
  }
  const bool granted =
      std::any_of(hardware_, hardware_ + core_kinds_, [](const PerfGroup& group) { return group.shows_user_reads(); });
  for (PerfGroup& group : hardware_) settle(group, granted);
}

void CounterGroup::fit_hardware(const CorePmus& pmus) {
  core_kinds_ = pmus.count;
  // The kernel accepts any group that would fit an empty PMU, and never runs it if the NMI watchdog holds a counter.
  while (!try_hardware(pmus) && hardware_[0].size() > 1) {
    errors_[hardware_[0].last_slot()] = kCounterDoesNotFit;
    for (PerfGroup& group : hardware_) group.close();
  }
}

bool CounterGroup::try_hardware(const CorePmus& pmus) {
  bool running = false;
  for (size_t core = 0; core < core_kinds_; ++core) {
    for (size_t i = 0; i < size_; ++i) {
      if (is_hardware(*kinds_[i]) && errors_[i] == 0) errors_[i] = hardware_[core].add(i, *kinds_[i], pmus.types[core]);
    }
    running |= hardware_[core].start();
  }
  return running;
}

void CounterGroup::settle(PerfGroup& group, bool user_reads_granted) {
  const int error = group.settle(user_reads_granted);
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
  for (const PerfGroup& group : hardware_) {
    if (group.lost()) return kCounterLost;
  }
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
