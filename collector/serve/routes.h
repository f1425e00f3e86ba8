// The routes under /debug/pprof/, as Go programs offer them.
#pragma once

#include <atomic>
#include <cstdint>
#include <mutex>

#include "collector/exports/go_profiles.h"
#include "collector/http/http_server.h"
#include "collector/live/watcher.h"

namespace hperf::serve {

inline constexpr int kMostSeconds = 300;
inline constexpr int kMostTimedRequests = 8;

// Any thread may use it.
class Routes {
 public:
  explicit Routes(uint32_t pid);  // Throws InputError.

  http::Reply answer(const http::Request& request);

 private:
  live::LiveReading read();
  http::Reply profile(exports::GoProfile kind, int seconds);

  std::mutex reading_;
  live::Watcher watcher_;
  std::atomic<int> timed_requests_ = 0;
};

}  // namespace hperf::serve
