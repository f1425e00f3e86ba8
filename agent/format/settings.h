// The HPERF_* variables. The agent's parser and warnings, the options of `hperf record`, the help, the man page and the
// completions all come from this table. A new setting is a field, a row, and a line in docs/reference.md.
#pragma once

#include "agent/format/recording.h"
#include "agent/format/setting.h"

namespace hperf {
struct CounterKind;
}

namespace hperf::format {

enum class Follow { kAuto, kInstrumented, kAll, kNone, kFirst, kListed };

enum class Timing { kExact, kFast, kLean };

// Samples a second of CPU time.
inline constexpr uint64_t kUsualSampleRate = 250;
inline constexpr uint64_t kRateIfHarmless = UINT64_MAX;  // the usual one, on a kernel whose timers interrupt nothing

struct EventBudget {
  enum class Keep { kLongest, kNewest, kAll };
  Keep keep = Keep::kLongest;
  uint64_t events = 200'000;

  bool operator==(const EventBudget&) const = default;
};

// The views point into the environment, so they are good only during start-up.
struct Settings {
  LogLevel log_level = LogLevel::kInfo;
  Follow follow = Follow::kAuto;
  std::string_view followed_programs;
  EventBudget budget;
  uint64_t sample_rate = kRateIfHarmless;
  bool waits = true;
  bool heap = true;
  Timing timing = Timing::kExact;
  bool starts_paused = false;
  bool compress = false;
  bool cycle_clock = true;
  bool cpu_time = false;
  size_t counter_count = 0;
  const CounterKind* counters[kMaxCounters] = {};
  std::string_view include_patterns;
  std::string_view exclude_patterns;
  bool has_patterns = false;
  uint64_t max_depth = UINT32_MAX;

  bool operator==(const Settings&) const = default;
};

inline constexpr Setting kSettings[] = {
    // It has no field: the agent needs it earlier, to find its run.
    {.variable = "HPERF_OUTPUT",
     .flags = "-o,--output",
     .help = "The run's folder",
     .value = {ValueKind::kFolder, "FOLDER"},
     .other_default = "a new one under ./hperf-out/"},
    {.variable = "HPERF_FOLLOW",
     .flags = "--follow",
     .help = "Further programs that get reports",
     .choices = {{"auto", Follow::kAuto},
                 {"instrumented", Follow::kInstrumented},
                 {"all", Follow::kAll},
                 {"none", Follow::kNone},
                 {"first", Follow::kFirst}},
     .synonym = {"off", Follow::kNone},
     .value = {ValueKind::kPrograms, "WHICH", {"a comma list of program names without folders"}},
     .store = store_in<&Settings::follow>},
    {.variable = "HPERF_EVENTS",
     .flags = "--events",
     .help = "Timeline events a thread",
     .choices = {{"all", EventBudget::Keep::kAll}},
     .value = {ValueKind::kEventBudget, "BUDGET", {"a number", "last:N"}, 0, 1'000'000'000'000},
     .other_default = "200000"},
    {.variable = "HPERF_SAMPLE",
     .flags = "--sample",
     .help = "Whether to sample CPU time, or how often a second",
     .choices = {{"on", kRateIfHarmless}, {"off", 0}},
     .value = {ValueKind::kNumber, "RATE", {"a rate from 2 to 10000"}, 2, 10'000},
     .store = store_in<&Settings::sample_rate>},
    {.variable = "HPERF_WAITS",
     .flags = "--waits",
     .help = "Whether to record what threads wait for",
     .choices = {{"on", true}, {"off", false}},
     .store = store_in<&Settings::waits>},
    {.variable = "HPERF_HEAP",
     .flags = "--heap",
     .help = "Whether to record allocations",
     .choices = {{"on", true}, {"off", false}},
     .store = store_in<&Settings::heap>},
    {.variable = "HPERF_TIMING",
     .flags = "--timing",
     .help = "Time every call; time some of the tiny hot ones; or take their hooks out",
     .choices = {{"exact", Timing::kExact}, {"fast", Timing::kFast}, {"lean", Timing::kLean}},
     .store = store_in<&Settings::timing>},
    {.variable = "HPERF_START",
     .flags = "--start",
     .help = "Whether to record at once, or wait for `hperf resume`",
     .choices = {{"recording", false}, {"paused", true}},
     .store = store_in<&Settings::starts_paused>},
    {.variable = "HPERF_COMPRESS",
     .flags = "--compress",
     .help = "Whether to gzip the reports",
     .choices = {{"off", false}, {"on", true}},
     .store = store_in<&Settings::compress>},
    {.variable = "HPERF_COUNTERS",
     .flags = "--counters",
     .help = "What else to count",
     .value = {ValueKind::kCounters,
               "NAMES",
               {"a comma list of cpu-time and up to 8 of perf's names, such as cycles or page-faults"}},
     .other_default = "none"},
    {.variable = "HPERF_INCLUDE",
     .flags = "--include",
     .help = "Record only these functions: GLOB, file:GLOB or module:GLOB",
     .value = {ValueKind::kPatterns, "PATTERNS"},
     .store = store_in<&Settings::include_patterns>},
    {.variable = "HPERF_EXCLUDE",
     .flags = "--exclude",
     .help = "Give these functions' costs to their callers",
     .value = {ValueKind::kPatterns, "PATTERNS"},
     .store = store_in<&Settings::exclude_patterns>},
    {.variable = "HPERF_DEPTH",
     .flags = "--depth",
     .help = "Give the costs of calls deeper than this to their callers",
     .value = {ValueKind::kNumber, "N", {"a number from 1"}, 1},
     .other_default = "no limit",
     .store = store_in<&Settings::max_depth>},
    {.variable = "HPERF_CLOCK",
     .flags = "--clock",
     .help = "The cycle counter where it can be trusted, or never",
     .choices = {{"auto", true}, {"clock_gettime", false}},
     .store = store_in<&Settings::cycle_clock>},
    {.variable = "HPERF_LOG",
     .flags = "--log",
     .help = "What hperf prints",
     .choices =
         {{"info", LogLevel::kInfo}, {"off", LogLevel::kOff}, {"warn", LogLevel::kWarn}, {"debug", LogLevel::kDebug}},
     .synonym = {"on", LogLevel::kInfo},
     .store = store_in<&Settings::log_level>},
};

// A name that is not in the table does not compile.
consteval const Setting& setting_named(std::string_view variable) {
  const Setting* setting = kSettings;
  while (setting->variable != variable) ++setting;
  return *setting;
}

}  // namespace hperf::format
