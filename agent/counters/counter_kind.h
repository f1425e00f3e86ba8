// The counters that can be asked for by name, and why one may be missing.
#pragma once

#include <linux/perf_event.h>

#include <cerrno>
#include <cstdint>
#include <string_view>

namespace hperf {

struct CounterKind {
  const char* name;
  uint32_t type;
  uint64_t config;
};

constexpr CounterKind cache_counter(const char* name, uint64_t cache, uint64_t operation, uint64_t result) {
  return {name, PERF_TYPE_HW_CACHE, cache | operation << 8 | result << 16};
}

constexpr CounterKind cache_loads(const char* name, uint64_t cache) {
  return cache_counter(name, cache, PERF_COUNT_HW_CACHE_OP_READ, PERF_COUNT_HW_CACHE_RESULT_ACCESS);
}

constexpr CounterKind cache_load_misses(const char* name, uint64_t cache) {
  return cache_counter(name, cache, PERF_COUNT_HW_CACHE_OP_READ, PERF_COUNT_HW_CACHE_RESULT_MISS);
}

constexpr CounterKind cache_stores(const char* name, uint64_t cache) {
  return cache_counter(name, cache, PERF_COUNT_HW_CACHE_OP_WRITE, PERF_COUNT_HW_CACHE_RESULT_ACCESS);
}

constexpr CounterKind cache_store_misses(const char* name, uint64_t cache) {
  return cache_counter(name, cache, PERF_COUNT_HW_CACHE_OP_WRITE, PERF_COUNT_HW_CACHE_RESULT_MISS);
}

inline constexpr CounterKind kCounterKinds[] = {
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS},
    {"branches", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_INSTRUCTIONS},
    {"branch-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BRANCH_MISSES},
    {"cache-references", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_REFERENCES},
    {"cache-misses", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CACHE_MISSES},
    {"bus-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_BUS_CYCLES},
    {"ref-cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_REF_CPU_CYCLES},
    {"stalled-cycles-frontend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_FRONTEND},
    {"stalled-cycles-backend", PERF_TYPE_HARDWARE, PERF_COUNT_HW_STALLED_CYCLES_BACKEND},
    cache_loads("l1-dcache-loads", PERF_COUNT_HW_CACHE_L1D),
    cache_load_misses("l1-dcache-load-misses", PERF_COUNT_HW_CACHE_L1D),
    cache_stores("l1-dcache-stores", PERF_COUNT_HW_CACHE_L1D),
    cache_store_misses("l1-dcache-store-misses", PERF_COUNT_HW_CACHE_L1D),
    cache_loads("l1-icache-loads", PERF_COUNT_HW_CACHE_L1I),
    cache_load_misses("l1-icache-load-misses", PERF_COUNT_HW_CACHE_L1I),
    cache_loads("llc-loads", PERF_COUNT_HW_CACHE_LL),
    cache_load_misses("llc-load-misses", PERF_COUNT_HW_CACHE_LL),
    cache_stores("llc-stores", PERF_COUNT_HW_CACHE_LL),
    cache_store_misses("llc-store-misses", PERF_COUNT_HW_CACHE_LL),
    cache_loads("dtlb-loads", PERF_COUNT_HW_CACHE_DTLB),
    cache_load_misses("dtlb-load-misses", PERF_COUNT_HW_CACHE_DTLB),
    cache_loads("itlb-loads", PERF_COUNT_HW_CACHE_ITLB),
    cache_load_misses("itlb-load-misses", PERF_COUNT_HW_CACHE_ITLB),
    {"page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS},
    {"minor-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MIN},
    {"major-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ},
    {"context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES},
    {"cpu-migrations", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_MIGRATIONS},
    {"task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK},
    {"cpu-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK},
};

// Takes perf's names and aliases, in lower case. An alias gives the same object as the name that it stands for.
inline const CounterKind* find_counter(std::string_view name) {
  static constexpr struct {
    const char* alias;
    const char* name;
  } kAliases[] = {
      {"cpu-cycles", "cycles"},
      {"branch-instructions", "branches"},
      {"idle-cycles-frontend", "stalled-cycles-frontend"},
      {"idle-cycles-backend", "stalled-cycles-backend"},
      {"faults", "page-faults"},
      {"cs", "context-switches"},
      {"migrations", "cpu-migrations"},
  };
  for (const auto& entry : kAliases) {
    if (name == entry.alias) name = entry.name;
  }
  for (const CounterKind& kind : kCounterKinds) {
    if (name == kind.name) return &kind;
  }
  return nullptr;
}

// The failures that we find ourselves, as errno values like the kernel's.
inline constexpr int kCounterDoesNotFit = ENOSPC;
inline constexpr int kCounterNeverRan = EBUSY;
inline constexpr int kCounterLost = EBADF;

// Cause and cure, for a value of CounterGroup::error().
inline const char* explain_counter_error(int error) {
  switch (error) {
    case ENOENT:
    case ENODEV:
    case EOPNOTSUPP:
    case EINVAL:
      return "this CPU or virtual machine has no such counter; use real hardware or enable the machine's virtual PMU";
    case EACCES:
      return "kernel.perf_event_paranoid forbids it; as root, run: sysctl kernel.perf_event_paranoid=2 "
             "(1 for cpu-migrations)";
    case EPERM: return "a seccomp filter or security policy forbids perf_event_open; give the container CAP_PERFMON";
    case ENOSYS: return "this kernel, sandbox or emulator has no perf_event_open; use a kernel with CONFIG_PERF_EVENTS";
    case EMFILE:
    case ENFILE: return "no file descriptor was free; raise the limit with ulimit -n";
    case kCounterDoesNotFit: return "the CPU cannot count so many events at once; ask for fewer in one run";
    case kCounterNeverRan: return "something else held the CPU's counters all the time; stop other profilers";
    case kCounterLost:
      return "the program closed the counter's descriptor; allow rdpmc, which needs none (see hperf doctor)";
    default: return "the kernel refused the counter; see what hperf doctor says";
  }
}

}  // namespace hperf
