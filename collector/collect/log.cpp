#include "collector/collect/log.h"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <unistd.h>

#include <algorithm>

#include "collector/support/text.h"

namespace hperf {
namespace {

constexpr std::chrono::milliseconds kQuietAtFirst(500);
constexpr std::chrono::milliseconds kBetweenUpdates(100);

spdlog::level::level_enum spdlog_level(format::LogLevel level) {
  switch (level) {
    case format::LogLevel::kOff: return spdlog::level::off;
    case format::LogLevel::kWarn: return spdlog::level::warn;
    case format::LogLevel::kDebug: return spdlog::level::debug;
    default: return spdlog::level::info;
  }
}

}  // namespace

Log::Log(format::LogLevel level)
    : logger_(std::make_unique<spdlog::logger>("hperf", std::make_shared<spdlog::sinks::stderr_sink_st>())),
      shows_progress_(level >= format::LogLevel::kInfo && isatty(STDERR_FILENO) != 0),
      next_progress_(start_ + kQuietAtFirst) {
  logger_->set_pattern("%n: %v");
  logger_->set_level(spdlog_level(level));
}

Log::~Log() { clear_progress(); }

void Log::write(format::LogLevel level, std::string_view message) {
  if (!logger_->should_log(spdlog_level(level))) return;
  const std::lock_guard lock(mutex_);
  clear_progress();
  logger_->log(spdlog_level(level), spdlog::string_view_t(printable(message)));
}

void Log::debug(std::string_view message) {
  const std::chrono::duration<double, std::milli> elapsed = Clock::now() - start_;
  write(format::LogLevel::kDebug, fmt::format("{} after {:.1f} ms", message, elapsed.count()));
}

void Log::show_progress(std::string_view work, double share) {
  if (!shows_progress_) return;
  const std::lock_guard lock(mutex_);
  if (Clock::now() < next_progress_) return;
  next_progress_ = Clock::now() + kBetweenUpdates;
  const std::string line = fmt::format("hperf: {}: {:.0f}%\033[K\r", work, std::min(share, 1.0) * 100);
  std::fputs(line.c_str(), stderr);
  progress_on_screen_ = true;
}

void Log::clear_progress() {
  if (std::exchange(progress_on_screen_, false)) std::fputs("\033[K", stderr);
}

}  // namespace hperf
