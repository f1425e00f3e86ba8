// The HPERF_* variables.
#pragma once

#include <cstdint>
#include <string_view>

#include "agent/counters/counter_kind.h"
#include "agent/format/recording.h"

namespace hperf::agent {

enum class Follow { kInstrumented, kAll, kNone, kListed };

struct EventBudget {
  enum class Keep { kLongest, kNewest, kAll };
  Keep keep = Keep::kLongest;
  uint64_t events = 200'000;
};

// The views point into the environment, so they are good only during start-up.
struct Settings {
  format::LogLevel log_level = format::LogLevel::kInfo;
  Follow follow = Follow::kInstrumented;
  std::string_view followed_programs;
  EventBudget budget;
  bool heap = true;
  bool fast_timing = false;
  bool cycle_clock = true;
  bool cpu_time = false;
  size_t counter_count = 0;
  const CounterKind* counters[format::kMaxCounters] = {};
  std::string_view include_patterns;
  std::string_view exclude_patterns;
  bool has_patterns = false;
  uint64_t max_depth = UINT32_MAX;
};

inline Settings g_settings;

// Without surrounding spaces; empty if unset. It does not call getenv, which programs such as bash replace.
std::string_view variable(std::string_view name);
bool parse_number(std::string_view text, uint64_t& number);

// The level comes first, because it decides whether a bad value is mentioned.
format::LogLevel read_log_level();
// Warns of each bad value, and leaves the default in its place.
Settings read_settings();

bool is_followed(const Settings& settings, std::string_view program);

}  // namespace hperf::agent
