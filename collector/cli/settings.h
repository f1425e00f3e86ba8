// The agent's variables, and the options of `hperf record` that set them. Of several choices, the first is the default.
#pragma once

namespace hperf {

struct Setting {
  const char* flags;
  const char* variable;
  const char* value_name;
  const char* help;
  bool is_list = false;
};

inline constexpr Setting kSettings[] = {
    {"-o,--output", "HPERF_OUTPUT", "FOLDER", "The run's folder; by default a new one under ./hperf-out/"},
    {"--follow", "HPERF_FOLLOW", "WHICH", "Executed programs that get reports: instrumented, all, none or names", true},
    {"--events", "HPERF_EVENTS", "BUDGET", "Timeline events a thread: a number (200000), all or last:N"},
    {"--heap", "HPERF_HEAP", "on|off", "Whether to record allocations"},
    {"--timing", "HPERF_TIMING", "exact|fast", "Time every call, or sample the tiny hot ones"},
    {"--counters", "HPERF_COUNTERS", "NAMES", "cpu-time and perf's names, such as cycles or page-faults", true},
    {"--include", "HPERF_INCLUDE", "PATTERNS", "Record only these functions: GLOB, file:GLOB or module:GLOB", true},
    {"--exclude", "HPERF_EXCLUDE", "PATTERNS", "Give these functions' costs to their callers", true},
    {"--depth", "HPERF_DEPTH", "N", "Give the costs of calls deeper than this to their callers"},
    {"--clock", "HPERF_CLOCK", "auto|clock_gettime", "The cycle counter where it can be trusted, or never"},
    {"--log", "HPERF_LOG", "info|off|warn|debug", "What hperf prints"},
};

}  // namespace hperf
