#include "collector/serve/routes.h"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <chrono>
#include <thread>

#include "collector/input/load.h"
#include "collector/support/text.h"

namespace hperf::serve {
namespace {

using exports::GoProfile;

constexpr int kOk = 200, kBadRequest = 400, kNotFound = 404, kWrongMethod = 405, kNotRecorded = 409, kGone = 410,
              kTooManyRequests = 429, kUnavailable = 503;
constexpr std::string_view kFolder = "/debug/pprof/";

struct Route {
  std::string_view name;
  GoProfile kind;
  int usual_seconds;  // 0: since the process started.
  std::string_view about;
};

constexpr Route kRoutes[] = {{"profile", GoProfile::kCpu, 30, "CPU time, for 30 seconds"},
                             {"heap", GoProfile::kHeap, 0, "The live blocks"},
                             {"allocs", GoProfile::kAllocs, 0, "All allocations"},
                             {"mutex", GoProfile::kMutex, 0, "Waits for locks, by who held them"},
                             {"block", GoProfile::kBlock, 0, "All waits, by who waited"}};

http::Reply refusal(int status, std::string_view cause) { return {status, printable(cause) + '\n'}; }

std::string list_of_routes() {
  std::string text;
  for (const Route& route : kRoutes) text += fmt::format("{}{:9}{}\n", kFolder, route.name, route.about);
  return text + fmt::format("Each takes ?seconds=N, up to {}, for what happens in that time.\n", kMostSeconds);
}

std::optional<int> seconds_in(const std::string& text) {
  int seconds = 0;
  const char* end = text.data() + text.size();
  const bool is_whole = std::from_chars(text.data(), end, seconds).ptr == end;
  return is_whole && seconds >= 1 && seconds <= kMostSeconds ? std::optional(seconds) : std::nullopt;
}

class CountedRequest {
 public:
  explicit CountedRequest(std::atomic<int>& count) : count_(count), place_(++count) {}
  CountedRequest(const CountedRequest&) = delete;
  CountedRequest& operator=(const CountedRequest&) = delete;
  ~CountedRequest() { --count_; }

  int place() const { return place_; }

 private:
  std::atomic<int>& count_;
  int place_;
};

}  // namespace

Routes::Routes(uint32_t pid) : watcher_(pid, true) { watcher_.read(); }

live::LiveReading Routes::read() {
  const std::lock_guard lock(reading_);
  return watcher_.read();
}

http::Reply Routes::profile(GoProfile kind, int seconds) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point end = Clock::now() + std::chrono::seconds(seconds);
  const live::LiveReading first = read();
  if (first.paused && seconds != 0) return refusal(kNotRecorded, "recording is paused; `hperf resume` starts it");
  Profile profile;
  if (seconds == 0) {
    profile = input::load_reading(first.threads, {});
  } else {
    while (Clock::now() < end && !watcher_.is_gone())
      std::this_thread::sleep_until(std::min(end, Clock::now() + std::chrono::milliseconds(250)));
    profile = input::load_reading(read().threads, {}, &first.threads);
  }
  try {
    return {kOk, exports::go_profile(profile, kind, seconds != 0), "application/octet-stream"};
  } catch (const InputError& error) {
    return refusal(kNotRecorded, error.what());
  }
}

http::Reply Routes::answer(const http::Request& request) {
  if (request.method != "GET" && request.method != "HEAD") return refusal(kWrongMethod, "only GET is answered");
  if (request.path == "/" || request.path == kFolder || request.path + '/' == kFolder) return {kOk, list_of_routes()};
  const Route* route = std::ranges::find_if(
      kRoutes, [&](const Route& one) { return request.path == fmt::format("{}{}", kFolder, one.name); });
  if (route == std::end(kRoutes)) return {kNotFound, "There is no such profile. There are:\n" + list_of_routes()};

  const auto given = request.parameters.find("seconds");
  const std::optional<int> seconds =
      given != request.parameters.end() ? seconds_in(given->second) : route->usual_seconds;
  if (!seconds) return refusal(kBadRequest, fmt::format("seconds takes a whole number from 1 to {}", kMostSeconds));
  std::optional<CountedRequest> counted;
  if (*seconds != 0 && counted.emplace(timed_requests_).place() > kMostTimedRequests)
    return refusal(kTooManyRequests, fmt::format("{} timed profiles are being taken already", kMostTimedRequests));
  try {
    return profile(route->kind, *seconds);
  } catch (const live::ProcessGone& gone) {
    return refusal(kGone, gone.what());
  } catch (const std::exception& error) {
    return refusal(kUnavailable, error.what());
  }
}

}  // namespace hperf::serve
