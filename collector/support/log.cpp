#include "collector/support/log.h"

#include <spdlog/logger.h>
#include <spdlog/pattern_formatter.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include <algorithm>
#include <mutex>
#include <utility>

#include "agent/format/recording.h"
#include "collector/support/text.h"

namespace hperf {
inline namespace support {
namespace {

constexpr std::chrono::milliseconds kQuietAtFirst(500);
constexpr std::chrono::milliseconds kBetweenUpdates(100);

// Lines scroll. Progress is drawn over itself, and wiped before the next line.
class StandardError {
 public:
  StandardError() {
    lines_.set_pattern("%n: %v");
    lines_.set_level(spdlog::level::debug);
    progress_.set_formatter(std::make_unique<spdlog::pattern_formatter>("%v", spdlog::pattern_time_type::utc, ""));
  }

  void write_line(spdlog::level::level_enum level, std::string_view message) {
    const std::lock_guard lock(mutex_);
    wipe_progress();
    lines_.log(level, spdlog::string_view_t(printable(message)));
  }

  void draw_progress(std::string_view work, double share) {
    const std::lock_guard lock(mutex_);
    const auto now = std::chrono::steady_clock::now();
    if (now < next_progress_ || !is_terminal_) return;
    next_progress_ = now + kBetweenUpdates;
    progress_on_screen_ = true;
    const std::string text = fmt::format("hperf: {}: {:.0f}%\033[K\r", work, std::min(share, 1.0) * 100);
    progress_.log(spdlog::level::info, spdlog::string_view_t(text));
  }

  void end_progress() {
    const std::lock_guard lock(mutex_);
    wipe_progress();
  }

 private:
  void wipe_progress() {
    if (std::exchange(progress_on_screen_, false)) progress_.log(spdlog::level::info, spdlog::string_view_t("\033[K"));
  }

  std::mutex mutex_;
  spdlog::logger lines_{"hperf", std::make_shared<spdlog::sinks::stderr_sink_st>()};
  spdlog::logger progress_{"progress", std::make_shared<spdlog::sinks::stderr_sink_st>()};
  const bool is_terminal_ = isatty(STDERR_FILENO) != 0;
  std::chrono::steady_clock::time_point next_progress_;
  bool progress_on_screen_ = false;
};

StandardError& standard_error() {
  static StandardError stream;
  return stream;
}

}  // namespace

void print_notice(std::string_view message) { standard_error().write_line(spdlog::level::warn, message); }

Log::~Log() { standard_error().end_progress(); }

void Log::warn(std::string_view message) const {
  if (level_ >= format::LogLevel::kWarn) standard_error().write_line(spdlog::level::warn, message);
}

void Log::info(std::string_view message) const {
  if (level_ >= format::LogLevel::kInfo) standard_error().write_line(spdlog::level::info, message);
}

void Log::debug(std::string_view message) const {
  if (level_ != format::LogLevel::kDebug) return;
  const std::chrono::duration<double, std::milli> elapsed = std::chrono::steady_clock::now() - start_;
  standard_error().write_line(spdlog::level::debug, fmt::format("{} after {:.1f} ms", message, elapsed.count()));
}

void Log::show_progress(std::string_view work, double share) const {
  if (level_ >= format::LogLevel::kInfo && std::chrono::steady_clock::now() >= start_ + kQuietAtFirst)
    standard_error().draw_progress(work, share);
}

}  // namespace support
}  // namespace hperf
