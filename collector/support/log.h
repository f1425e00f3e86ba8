// Every diagnostic: lines on stderr that start with "hperf: ". Messages are made printable. Any thread may write.
#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>

namespace hperf::format {
enum class LogLevel : uint32_t;
}

namespace hperf {
inline namespace support {

// For the user of a command, who is always told.
void print_notice(std::string_view message);

// About one recording, as far as its HPERF_LOG wants.
class Log {
 public:
  explicit Log(format::LogLevel level) : level_(level) {}
  Log(const Log&) = delete;
  Log& operator=(const Log&) = delete;
  ~Log();

  void warn(std::string_view message) const;
  void info(std::string_view message) const;
  // Adds the time since the log began.
  void debug(std::string_view message) const;
  // Only on a terminal, and only once the work has proved long.
  void show_progress(std::string_view work, double share) const;

 private:
  const format::LogLevel level_;
  const std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace support
}  // namespace hperf
