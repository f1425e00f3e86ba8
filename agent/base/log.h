// The agent's lines on stderr.
#pragma once

#include <cstring>

#include "agent/base/files.h"
#include "agent/base/spare_stack.h"
#include "agent/format/recording.h"

namespace hperf::agent {

// Only process `pid` prints, and only while descriptor 2 is the file `stream`.
void configure_log(format::LogLevel level, long pid, FileId stream);
bool may_print(format::LogLevel level);

using LogLine = FixedText<2 * PATH_MAX>;
void print_line(const LogLine& line);

// Untranslated, since strerror may allocate.
inline const char* describe_error(long negative_errno) {
  const char* text = strerrordesc_np(static_cast<int>(-negative_errno));
  return text != nullptr ? text : "Unknown error";
}

template <class... Parts>
[[gnu::noinline]] void say(format::LogLevel level, const Parts&... parts) {
  if (may_print(level)) on_spare_stack([&] { print_line(LogLine().add(parts...)); });
}

template <class... Parts>
void warn(const Parts&... parts) {
  say(format::LogLevel::kWarn, parts...);
}

}  // namespace hperf::agent
