// Reads the variables of agent/format/settings.h.
#pragma once

#include <cstdint>
#include <string_view>

#include "agent/counters/counter_kind.h"
#include "agent/format/settings.h"

namespace hperf::agent {

using format::EventBudget;
using format::Follow;
using format::Settings;

inline Settings g_settings;

inline bool has_fast_timing() { return g_settings.timing == format::Timing::kFast; }

// Without surrounding spaces; empty if unset. It does not call getenv, which programs such as bash replace.
std::string_view variable(std::string_view name);
bool parse_number(std::string_view text, uint64_t& number);

// False for a bad value, which changes nothing.
bool parse_setting(const format::Setting& setting, std::string_view text, Settings& settings);

// The level comes first, because it decides whether a bad value is mentioned.
format::LogLevel read_log_level();
// Warns of each bad value, and leaves the default in its place.
Settings read_settings();

bool is_followed(const Settings& settings, std::string_view program);

}  // namespace hperf::agent
