#include "collector/report/process_json.h"

#include <nlohmann/json.hpp>

namespace hperf::report {
namespace {

using JsonTree = nlohmann::json;

std::string dump(const JsonTree& value) { return value.dump(-1, ' ', false, JsonTree::error_handler_t::replace); }

JsonTree time_json(int64_t ns) { return {{"sec", ns / 1'000'000'000}, {"nsec", ns % 1'000'000'000}}; }
JsonTree number_json(std::optional<int64_t> number) { return number ? JsonTree(*number) : JsonTree(); }
JsonTree text_json(const std::string& text) { return text.empty() ? JsonTree() : JsonTree(text); }

JsonTree ending_json(const ProcessEnding& ending) {
  return {{"kind", ending_name(ending.kind)},
          {"status", number_json(ending.status)},
          {"signal", text_json(ending.signal)},
          {"thread", number_json(ending.thread_id)}};
}

JsonTree calibration_json(const Process& process) {
  if (!process.hook_ns) return nullptr;
  JsonTree counters = JsonTree::object();
  for (const Counter& counter : process.counters) {
    if (counter.available)
      counters[counter.name] = {{"inside", counter.hook_cost.inside}, {"outside", counter.hook_cost.outside}};
  }
  return {{"inside-ns", process.hook_ns->inside}, {"outside-ns", process.hook_ns->outside}, {"counters", counters}};
}

JsonTree sampling_json(const std::optional<Sampling>& sampling) {
  if (!sampling) return nullptr;
  return {
      {"period-ns", sampling->period_ns}, {"tick-ns", sampling->tick_ns}, {"perf-events", sampling->uses_perf_events}};
}

JsonTree modules_json(const Process& process) {
  JsonTree list = JsonTree::array();
  for (const Module& module : process.modules)
    list.push_back({{"path", module.path}, {"build-id", text_json(module.build_id)}});
  return list;
}

JsonTree counters_json(const Process& process) {
  JsonTree list = JsonTree::array();
  for (const Counter& counter : process.counters) {
    list.push_back({{"name", counter.name},
                    {"available", counter.available},
                    {"multiplexed", counter.multiplexed},
                    {"reason", text_json(counter.reason)}});
  }
  return list;
}

}  // namespace

std::string process_json(const Process& process) {
  return dump({{"pid", number_json(process.pid)},
               {"parent-pid", number_json(process.parent_pid)},
               {"program", process.program},
               {"command", process.command},
               {"host", process.host},
               {"rank", number_json(process.rank)},
               {"job-ranks", number_json(process.job_ranks)},
               {"first", process.first},
               {"forked", process.forked},
               {"run-start", time_json(process.run_start_ns)},
               {"start", time_json(process.start_ns)},
               {"end", time_json(process.end_ns)},
               {"threads", process.threads},
               {"ending", ending_json(process.ending)},
               {"clock", process.clock},
               {"timing", timing_name(process.timing)},
               {"sampling", sampling_json(process.sampling)},
               {"instrumented", process.instrumented},
               {"calibration", calibration_json(process)},
               {"counters", counters_json(process)},
               {"modules", modules_json(process)},
               {"notes", process.notes}});
}

std::string ticks_json(const std::vector<Tick>& ticks) {
  JsonTree list = JsonTree::array();
  for (const Tick& tick : ticks) {
    list.push_back({{"tag", tick.tag},
                    {"count", tick.count},
                    {"total-ns", tick.total_ns},
                    {"min-ns", tick.min_ns},
                    {"max-ns", tick.max_ns}});
  }
  return dump(list);
}

}  // namespace hperf::report
