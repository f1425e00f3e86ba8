#include "collector/collect/process_json.h"

#include <cmath>
#include <csignal>
#include <cstring>
#include <nlohmann/json.hpp>

#include "collector/collect/notes.h"
#include "collector/support/secrets.h"

namespace hperf {
namespace {

using Json = nlohmann::json;

std::string dump(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

Json time_json(int64_t ns) { return {{"sec", ns / 1'000'000'000}, {"nsec", ns % 1'000'000'000}}; }

std::string signal_name(int number) {
  if (const char* name = sigabbrev_np(number)) return std::string("SIG") + name;
  return number >= SIGRTMIN ? "SIGRTMIN+" + std::to_string(number - SIGRTMIN) : "SIG" + std::to_string(number);
}

Json ending_json(const Capture& capture) {
  const format::Header& header = capture.header;
  Json json{{"kind", capture.snapshot ? "running" : "killed"}, {"status", {}}, {"signal", {}}, {"thread", {}}};
  if (header.ending == format::Ending::kExit) {
    json["kind"] = "exit";
    json["status"] = header.ending_code & 0xff;
  } else if (header.ending == format::Ending::kSignal) {
    json["kind"] = "signal";
    json["signal"] = signal_name(header.ending_code);
  } else if (header.ending == format::Ending::kExec) {
    json["kind"] = "exec";
  } else {
    return json;
  }
  if (header.ending_tid != 0) json["thread"] = header.ending_tid;
  return json;
}

Json calibration_json(const Capture& capture) {
  if (!capture.has(format::kInstrumented)) return nullptr;
  const format::Calibration& calibration = capture.header.calibration;
  const auto ns = [&](format::Overhead overhead) {
    return std::round(overhead_ticks(overhead) * capture.time.ns_per_tick() * 100) / 100;
  };
  Json counters = Json::object();
  const std::vector<CounterStatus> statuses = counter_statuses(capture);
  for (size_t counter = 0; counter < statuses.size(); ++counter) {
    if (!statuses[counter].available) continue;
    const bool is_cpu_time = counter == capture.header.counter_count;
    counters[statuses[counter].name] = {
        {"inside", is_cpu_time ? ns(calibration.inside) : overhead_ticks(calibration.counter_inside[counter])},
        {"outside", is_cpu_time ? ns(calibration.outside) : overhead_ticks(calibration.counter_outside[counter])}};
  }
  return {{"inside-ns", ns(calibration.inside)}, {"outside-ns", ns(calibration.outside)}, {"counters", counters}};
}

Json counters_json(const Capture& capture) {
  Json list = Json::array();
  for (const CounterStatus& status : counter_statuses(capture)) {
    list.push_back({{"name", status.name},
                    {"available", status.available},
                    {"multiplexed", status.multiplexed},
                    {"reason", status.reason != nullptr ? Json(status.reason) : Json()}});
  }
  return list;
}

std::vector<std::string> split_command(std::string_view command) {
  std::vector<std::string> words;
  while (!command.empty()) {
    words.emplace_back(command.substr(0, command.find('\0')));
    command.remove_prefix(std::min(command.size(), words.back().size() + 1));
  }
  return words;
}

const char* clock_name(format::Clock clock) {
  return clock == format::Clock::kTsc ? "tsc" : clock == format::Clock::kCntvct ? "cntvct" : "clock_gettime";
}

}  // namespace

std::string process_json(const Capture& capture, const std::vector<std::string>& notes) {
  const format::Header& header = capture.header;
  return dump({{"pid", header.pid},
               {"parent-pid", header.parent_pid},
               {"program", capture.program},
               {"command", mask_secrets(split_command(capture.command))},
               {"host", capture.host},
               {"rank", header.rank >= 0 ? Json(header.rank) : Json()},
               {"first", capture.has(format::kFirstProcess)},
               {"forked", capture.has(format::kForked)},
               {"run-start", time_json(std::max<int64_t>(0, header.run_start_wall_ns))},
               {"start", time_json(capture.time.wall_ns(header.start))},
               {"end", time_json(capture.time.wall_ns(capture.end))},
               {"threads", capture.threads.size()},
               {"ending", ending_json(capture)},
               {"clock", clock_name(header.clock)},
               {"timing", capture.has(format::kFastTiming) ? "fast" : "exact"},
               {"instrumented", capture.has(format::kInstrumented)},
               {"calibration", calibration_json(capture)},
               {"counters", counters_json(capture)},
               {"notes", notes}});
}

std::string ticks_json(const Capture& capture) {
  Json list = Json::array();
  for (const auto& [tag, totals] : capture.ticks) {
    list.push_back({{"tag", tag},
                    {"count", bounded(totals.count)},
                    {"total-ns", bounded(totals.total_ns)},
                    {"min-ns", bounded(std::min(totals.min_ns, totals.max_ns))},
                    {"max-ns", bounded(totals.max_ns)}});
  }
  return dump(list);
}

}  // namespace hperf
