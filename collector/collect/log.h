#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <string_view>

#include "agent/format/recording.h"

namespace spdlog {
class logger;
}

namespace hperf {

// Lines on stderr that start with `hperf:`, as far as HPERF_LOG wants them.
class Log {
 public:
  explicit Log(format::LogLevel level);
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  ~Log();

  void warn(std::string_view message) { write(format::LogLevel::kWarn, message); }
  void info(std::string_view message) { write(format::LogLevel::kInfo, message); }
  // Adds the time since the log began.
  void debug(std::string_view message);
  // Only on a terminal, and only once the work has proved long. Any thread may call it.
  void show_progress(std::string_view work, double share);

 private:
  using Clock = std::chrono::steady_clock;

  void write(format::LogLevel level, std::string_view message);
  void clear_progress();

  std::unique_ptr<spdlog::logger> logger_;
  const bool shows_progress_;
  const Clock::time_point start_ = Clock::now();
  std::mutex mutex_;
  Clock::time_point next_progress_;
  bool progress_on_screen_ = false;
};

}  // namespace hperf
