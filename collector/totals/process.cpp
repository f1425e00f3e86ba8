#include "collector/totals/process.h"

#include <cmath>
#include <csignal>
#include <cstring>
#include <set>

#include "agent/counters/counter_kind.h"
#include "collector/support/secrets.h"
#include "collector/support/text.h"
#include "collector/symbols/origin.h"
#include "collector/totals/notes.h"

namespace hperf::totals {
namespace {

std::string signal_name(int number) {
  if (const char* name = sigabbrev_np(number)) return std::string("SIG") + name;
  return number >= SIGRTMIN ? "SIGRTMIN+" + std::to_string(number - SIGRTMIN) : "SIG" + std::to_string(number);
}

std::vector<Module> users_modules(const capture::Capture& capture) {
  std::set<std::pair<std::string, std::string>> seen;
  std::vector<Module> modules;
  for (const symbols::LoadedModule& module : capture.modules) {
    const bool is_users = module.is_program || symbols::origin_of_library(module.path) == symbols::Origin::kUser;
    if (is_users && seen.emplace(module.path, module.build_id).second)
      modules.push_back({module.path, hexadecimal(module.build_id)});
  }
  return modules;
}

ProcessEnding ending_of(const capture::Capture& capture) {
  const format::Header& header = capture.header;
  const std::optional<int64_t> thread = header.ending_tid != 0 ? std::optional(header.ending_tid) : std::nullopt;
  switch (header.ending) {
    case format::Ending::kNone: break;
    case format::Ending::kExit: return {EndingKind::kExit, header.ending_code & 0xff, "", thread};
    case format::Ending::kSignal: return {EndingKind::kSignal, std::nullopt, signal_name(header.ending_code), thread};
    case format::Ending::kExec: return {EndingKind::kExec, std::nullopt, "", thread};
  }
  return {capture.snapshot ? EndingKind::kRunning : EndingKind::kKilled};
}

const char* clock_name(format::Clock clock) {
  switch (clock) {
    case format::Clock::kMonotonic: break;
    case format::Clock::kTsc: return "tsc";
    case format::Clock::kCntvct: return "cntvct";
  }
  return "clock_gettime";
}

std::vector<std::string> split_command(std::string_view command) {
  std::vector<std::string> words;
  while (!command.empty()) {
    words.emplace_back(command.substr(0, command.find('\0')));
    command.remove_prefix(std::min(command.size(), words.back().size() + 1));
  }
  return words;
}

HookCost hook_time(const capture::Capture& capture) {
  const auto ns = [&](format::Overhead overhead) {
    return std::round(capture::overhead_ticks(overhead) * capture.time.ns_per_tick() * 100) / 100;
  };
  return {ns(capture.header.calibration.inside), ns(capture.header.calibration.outside)};
}

// It is available if some thread counted it, and has a reason if some thread could not.
Counter describe_counter(const capture::Capture& capture, uint32_t which) {
  const format::Header& header = capture.header;
  const auto& name = header.counter_names[which];
  Counter counter{.name = {name, strnlen(name, sizeof name)},
                  .hook_cost = {capture::overhead_ticks(header.calibration.counter_inside[which]),
                                capture::overhead_ticks(header.calibration.counter_outside[which])}};
  const CounterKind* kind = find_counter(counter.name);
  const bool in_hardware = kind == nullptr || kind->type != PERF_TYPE_SOFTWARE;
  for (const capture::CapturedThread& thread : capture.threads) {
    const int error = thread.record.counter_errors[which];
    if (error != 0) counter.reason = explain_counter_error(error);
    if (error != 0 || thread.nodes.empty()) continue;  // a thread without calls may never have opened it
    counter.available = true;
    counter.multiplexed |= in_hardware && thread.record.counters_multiplexed != 0;
  }
  counter.available |= counter.reason.empty();
  return counter;
}

// Those of the header, and then cpu-time.
std::vector<Counter> describe_counters(const capture::Capture& capture) {
  std::vector<Counter> counters;
  counters.reserve(capture.words_per_event());
  for (uint32_t which = 0; which < capture.header.counter_count; ++which)
    counters.push_back(describe_counter(capture, which));
  if (capture.header.has_cpu_time == 0) return counters;
  const bool confined = (capture.header.notes & format::kConfined) != 0;
  counters.push_back(
      {.name = "cpu-time",
       .available = !confined,
       .reason =
           confined ? "the CPU clock cannot be read under the program's seccomp filter; run without the filter" : "",
       .hook_cost = hook_time(capture)});
  return counters;
}

std::optional<Sampling> sampling_of(const format::Header& header) {
  if (header.sample_source == format::SampleSource::kNone) return std::nullopt;
  return Sampling{capture::bounded(header.sample_period_ns), capture::bounded(header.tick_ns),
                  header.sample_source == format::SampleSource::kPerfEvents};
}

int64_t live_bytes_at_end(const capture::Capture& capture) {
  int64_t bytes = 0;
  for (const capture::CapturedThread& thread : capture.threads) {
    for (const capture::CapturedSite& site : thread.sites) bytes = capture::add_figures(bytes, site.costs.leaked_bytes);
  }
  return bytes;
}

const char* why_not_searched(const capture::Capture& capture) {
  if (capture.snapshot) return "it was still running";
  switch (capture.header.memory.leak_search) {
    case format::LeakSearch::kNone:
      return capture.header.layout_version == 1 ? "an older release recorded it" : "it was killed, or ended unseen";
    case format::LeakSearch::kDone: return "";
    case format::LeakSearch::kConfined: return "it could not start a helper process or read /proc";
    case format::LeakSearch::kThreadsRan: return "one of its threads could not be stopped";
    case format::LeakSearch::kNoRoom: return "there was no memory for the search";
    case format::LeakSearch::kUnseenBlocks: return "its allocator holds blocks that were not recorded";
    case format::LeakSearch::kFailed: break;
  }
  return "its heap could not be read";
}

std::optional<ResidentPeak> resident_peak_of(const capture::Capture& capture) {
  const format::ProcessMemory& memory = capture.header.memory;
  const auto figure = [](int64_t bytes) { return std::clamp<int64_t>(bytes, 0, capture::kMaxFigure); };
  const auto [bytes, heap_bytes, mapped_bytes] = memory.resident_peak;
  if (bytes <= 0) return std::nullopt;
  return ResidentPeak{
      figure(bytes), figure(heap_bytes),
      capture.has_mappings() && mapped_bytes >= 0 ? std::optional(figure(std::min(mapped_bytes, bytes))) : std::nullopt,
      figure(memory.agent_resident_bytes)};
}

ProcessHeap describe_heap(const capture::Capture& capture) {
  const format::ProcessHeap& heap = capture.header.heap;
  // What threads held back from the process's count can make the end the true peak.
  const int64_t at_end = live_bytes_at_end(capture);
  const format::Ticks peak_time =
      at_end > heap.peak_bytes ? capture.end : std::max(heap.peak_time, capture.header.start);
  return {.peak_bytes = std::clamp(heap.peak_bytes, at_end, capture::kMaxFigure),
          .peak_error_bytes = heap.most_threads > 1 ? heap.most_threads * format::kHeapBatchBytes : 0,
          .peak_time_ns = capture.time.wall_ns(peak_time),
          .mapped_peak_bytes = capture.has_mappings()
                                   ? std::optional(capture::bounded(capture.header.memory.mapped_peak_bytes))
                                   : std::nullopt,
          .resident = resident_peak_of(capture),
          .not_searched = why_not_searched(capture)};
}

}  // namespace

Process describe_process(const NamedImage& image) {
  const capture::Capture& capture = image.capture;
  const format::Header& header = capture.header;
  const bool instrumented = capture.has(format::kInstrumented);
  return {.image_id = capture.image_id,
          .pid = header.pid,
          .parent_pid = header.parent_pid,
          .rank = header.rank >= 0 ? std::optional<int64_t>(header.rank) : std::nullopt,
          .job_ranks = header.job_ranks != 0 ? std::optional<int64_t>(header.job_ranks) : std::nullopt,
          .program = capture.program,
          .command = mask_secrets(split_command(capture.command)),
          .host = capture.host,
          .first = capture.has(format::kFirstProcess),
          .forked = capture.has(format::kForked),
          .run_start_ns = std::max<int64_t>(0, header.run_start_wall_ns),
          .start_ns = capture.time.wall_ns(header.start),
          .end_ns = capture.time.wall_ns(capture.end),
          .threads = std::ssize(capture.threads),
          .ending = ending_of(capture),
          .clock = clock_name(header.clock),
          .timing = capture.has(format::kFastTiming)   ? Timing::kFast
                    : capture.has(format::kLeanTiming) ? Timing::kLean
                                                       : Timing::kExact,
          .sampling = sampling_of(header),
          .records_waits = capture.has(format::kWaitsRecorded),
          .instrumented = instrumented,
          .hook_ns = instrumented ? std::optional(hook_time(capture)) : std::nullopt,
          .counters = describe_counters(capture),
          .notes = notes_for(image),
          .heap = capture.has(format::kHeapRecorded) ? std::optional(describe_heap(capture)) : std::nullopt,
          .modules = users_modules(capture)};
}

std::vector<HeapSample> heap_curve(const capture::Capture& capture) {
  const int64_t start_ns = capture.time.wall_ns(capture.header.start);
  std::vector<HeapSample> curve;
  const auto add = [&](const format::CurvePoint& point) {
    const int64_t live = std::clamp<int64_t>(point.live_bytes, 0, capture::kMaxFigure);
    curve.push_back({start_ns + capture.time.ns(double(capture::excess(point.time, capture.header.start))), live,
                     std::clamp(point.max_bytes, live, capture::kMaxFigure),
                     point.resident_bytes != 0 ? std::optional(capture::bounded(point.resident_bytes)) : std::nullopt});
  };
  for (const format::CurvePoint& point : capture.curve) add(point);
  const int64_t at_end = live_bytes_at_end(capture);
  add({capture.end, at_end, at_end, capture.header.memory.last_resident_bytes});
  return curve;
}

std::vector<Tick> ticks_of(const capture::Capture& capture) {
  std::vector<Tick> ticks;
  ticks.reserve(capture.ticks.size());
  for (const auto& [tag, totals] : capture.ticks) {
    ticks.push_back({tag, capture::bounded(totals.count), capture::bounded(totals.total_ns),
                     capture::bounded(std::min(totals.min_ns, totals.max_ns)), capture::bounded(totals.max_ns)});
  }
  return ticks;
}

}  // namespace hperf::totals
