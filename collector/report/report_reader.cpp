#include "collector/report/report_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>
#include <utility>

#include "collector/report/event_reader.h"
#include "collector/report/json_stream.h"
#include "collector/report/limits.h"
#include "collector/report/report_tables.h"
#include "collector/report/time_json.h"
#include "collector/report/timeline_builder.h"
#include "collector/support/error.h"
#include "collector/support/units.h"

namespace hperf::report {
namespace {

constexpr std::string_view kFiletype = "hperf-report";

// Walks a report's keys, and answers itself for those that say what the file is.
bool read_envelope(JsonStream& stream, const std::function<bool(const std::string&)>& read) {
  if (stream.scanner().peek() != '{') throw InputError("it is not an hperf report, which is a JSON object in UTF-8");
  bool has_filetype = false;
  std::string version;
  const bool whole = stream.members("the report", [&](const std::string& key) {
    if (key == "filetype") {
      const std::string_view filetype = stream.value(key).text();
      if (filetype != kFiletype)
        throw InputError(fmt::format("it is not an hperf report: its \"filetype\" is \"{:.40}\"", filetype));
      has_filetype = true;
    } else if (key == "version") {
      version = stream.scanner().value();
      if (version.starts_with('"'))
        throw InputError(fmt::format("\"version\" has {:.20} where a number belongs", version));
    } else {
      return read(key);
    }
    if (has_filetype && !version.empty() && version != "1" && version != "1.0") {
      throw InputError(
          fmt::format("it has version {:.20} of the report format, and this hperf reads version 1 only", version));
    }
    return true;
  });
  if (!whole) return false;
  if (!has_filetype) throw InputError("it is not an hperf report: it has no \"filetype\"");
  if (version.empty()) throw InputError("\"version\" is missing");
  stream.scanner().expect_end();
  return true;
}

EndingKind ending_named(std::string_view name) {
  for (const EndingKind kind :
       {EndingKind::kExit, EndingKind::kSignal, EndingKind::kExec, EndingKind::kKilled, EndingKind::kRunning}) {
    if (name == ending_name(kind)) return kind;
  }
  return EndingKind::kUnknown;
}

void read_process(const JsonValue& json, Process& process) {
  if (json.is_null()) return;
  process.pid = json["pid"].maybe_integer();
  process.parent_pid = json["parent-pid"].maybe_integer();
  process.rank = json["rank"].maybe_integer();
  process.job_ranks = json["job-ranks"].maybe_amount();
  process.program = json["program"].text();
  for (const JsonValue& word : json["command"].items()) process.command.push_back(word.string());
  process.host = json["host"].text();
  process.first = json["first"].flag();
  process.forked = json["forked"].flag();
  if (!json["run-start"].is_null()) process.run_start_ns = json["run-start"].time();
  process.start_ns = json["start"].time();
  process.end_ns = std::max(process.start_ns, json["end"].time());
  const JsonValue ending = json["ending"];
  process.ending = {ending_named(ending["kind"].text()), ending["status"].maybe_integer(), ending["signal"].string(),
                    ending["thread"].maybe_integer()};
  process.clock = json["clock"].text();
  for (const Timing timing : {Timing::kFast, Timing::kLean}) {
    if (json["timing"].text() == timing_name(timing)) process.timing = timing;
  }
  if (const JsonValue sampling = json["sampling"]; !sampling.is_null())
    process.sampling = {sampling["period-ns"].amount(), sampling["tick-ns"].amount(), sampling["perf-events"].flag()};
  process.instrumented = json["instrumented"].flag();
  if (const JsonValue hooks = json["calibration"]; !hooks.is_null()) {
    process.hook_ns = {hooks["inside-ns"].number(), hooks["outside-ns"].number()};
  }
  for (const JsonValue& note : json["notes"].items()) process.notes.push_back(note.string());
  for (const JsonValue& counter : json["counters"].items()) {
    process.counters.push_back({counter["name"].string(), counter["available"].flag(), counter["multiplexed"].flag(),
                                counter["reason"].string()});
  }
  require_few_counters(process.counters.size());
  for (const JsonValue& module : json["modules"].items())
    process.modules.push_back({module["path"].string(), module["build-id"].string()});
  process.threads = json["threads"].maybe_amount().value_or(0);
}

Index read_index(const JsonValue& json) {
  const int64_t value = json.integer();
  if (value < kNone || value > std::numeric_limits<Index>::max()) json.fail("an index");
  return static_cast<Index>(value);
}

void read_thread(const JsonValue& json, Thread& thread) {
  if (json.is_null()) return;
  thread.name = json["name"].text();
  thread.main = json["main"].flag();
  thread.start_ns = json["start"].time();
  thread.end_ns = std::max(thread.start_ns, json["end"].time());
  thread.overhead_ns = json["overhead-ns"].maybe_amount();
  thread.merged_threads = std::min<int64_t>(json["merged-threads"].maybe_amount().value_or(0), UINT32_MAX);
  thread.heap_overhead_ns =
      std::min(json["heap-overhead-ns"].maybe_amount().value_or(0), thread.overhead_ns.value_or(0));
  thread.filtered_calls = json["filtered-calls"].maybe_amount().value_or(0);
  for (const JsonValue& function : json["open"].items()) thread.open.push_back(read_index(function));
}

Function read_function(const JsonValue& json) {
  Function function;
  function.name = json["name"].text();
  function.signature = json["signature"].is_null() ? function.name : json["signature"].string();
  function.file = json["file"].text();
  function.line = json["line"].is_null() ? 0 : std::max(read_index(json["line"]), 0);
  function.module = json["module"].text();
  if (!json["address"].is_null()) function.address = json["address"].address();
  function.system = json["system"].flag();
  function.unhooked = json["unhooked"].flag();
  function.allocator_wrapper = json["filtered-out"].flag();
  for (const FunctionKind kind : {FunctionKind::kScope, FunctionKind::kUnwound, FunctionKind::kMarker}) {
    if (json["kind"].text() == kind_name(kind)) function.kind = kind;
  }
  for (const JsonValue& bucket : json["latency"].items()) {
    const std::vector<JsonValue> row = bucket.items();
    if (row.size() < 3) bucket.fail("a row of three numbers");
    function.latency.push_back({static_cast<int64_t>(row[1].number()), row[0].number(), row[2].amount()});
  }
  return function;
}

Tick read_tick(const JsonValue& json) {
  return {json["tag"].string(), json["count"].amount(), json["total-ns"].amount(),
          json["min-ns"].maybe_amount().value_or(0), json["max-ns"].maybe_amount().value_or(0)};
}

// Keys come in any order, so what joins two of them waits until the end.
void link_parts(ThreadProfile& profile, std::map<std::string, CounterColumn> counter_columns) {
  check_references(profile);
  link_time_parts(profile);
  for (const Counter& counter : profile.process.counters) {
    auto column = counter_columns.extract(counter.name);
    profile.counters.push_back(column ? std::optional(std::move(column.mapped())) : std::nullopt);
  }
  if (!profile.process.heap) return;
  const auto after = [](int64_t start_ns, int64_t offset_ns) {
    return start_ns + std::clamp<int64_t>(offset_ns, 0, std::numeric_limits<int64_t>::max() - start_ns);
  };
  for (HeapSample& sample : profile.process.heap->curve)
    sample.time_ns = after(profile.process.start_ns, sample.time_ns);
  for (Site& site : profile.heap->sites) {
    for (SiteStep& step : site.steps) {
      step.start_ns = after(profile.process.start_ns, step.start_ns);
      step.end_ns = after(step.start_ns, step.end_ns);
    }
  }
}

Report read_contents(const std::filesystem::path& path, ReadOptions options, MemoryAllowance& memory) {
  Report report{.path = path};
  ThreadProfile& profile = report.profile;
  std::map<std::string, CounterColumn> counter_columns;
  std::optional<int64_t> stated_events;
  std::optional<int64_t> found_events;
  std::set<std::string> seen;
  JsonStream stream(path, memory);
  read_envelope(stream, [&](const std::string& key) {
    if (!seen.insert(key).second) throw InputError(fmt::format("it has \"{:.40}\" twice", key));
    if (key == "events" && (options.timeline || !report.has_totals)) {
      found_events = read_events(stream, report);
    } else if (key == "events") {
      stream.scanner().skip_value();
    } else if (key == "tree") {
      report.has_totals = stream.scanner().peek() == '{';
      counter_columns = read_tree(stream, options.raw, profile);
    } else if (key == "heap") {
      read_heap(stream, profile);
    } else if (key == "functions") {
      stream.items(key, [&](const JsonValue& json) { profile.functions.push_back(read_function(json)); });
    } else if (key == "ticks") {
      stream.items(key, [&](const JsonValue& json) { profile.ticks.push_back(read_tick(json)); });
    } else if (!read_time_part(key, stream, options.timeline, profile)) {
      const JsonValue value = stream.value(key);
      if (key == "unique-id") profile.thread.id = value.integer();
      if (key == "num-events") stated_events = value.maybe_integer();
      if (key == "dropped-events") profile.thread.dropped_events = value.maybe_amount().value_or(0);
      if (key == "run-id") profile.run_id = value.text();
      if (key == "image-id") profile.process.image_id = value.text();
      if (key == "snapshot") profile.snapshot = value.flag();
      if (key == "process") read_process(value, profile.process);
      if (key == "thread") read_thread(value, profile.thread);
    }
    return true;
  });
  if (!seen.contains("events")) throw InputError("\"events\" is missing");

  profile.thread.events = found_events.value_or(std::max<int64_t>(stated_events.value_or(0), 0));
  if (stated_events && found_events && *stated_events != *found_events) {
    report.warnings.push_back(
        fmt::format("\"num-events\" says {}, but it has {}; read them all", *stated_events, *found_events));
  }
  if (!report.has_totals) return report;
  link_parts(profile, std::move(counter_columns));
  if (options.timeline) build_timeline(report);
  return report;
}

}  // namespace

Report read_report(const std::filesystem::path& path, ReadOptions options, MemoryAllowance& memory) {
  return reading_file(path, [&] { return read_contents(path, options, memory); });
}

std::optional<ReportIdentity> identify_report(const std::filesystem::path& path) {
  try {
    ReportIdentity identity;
    MemoryAllowance memory;
    JsonStream stream(path, memory);
    read_envelope(stream, [&](const std::string& key) {
      if (key == "run-id") {
        identity.run_id = stream.value(key).text();
      } else if (key == "snapshot") {
        identity.snapshot = stream.value(key).flag();
      } else if (key == "process") {
        const JsonValue process = stream.value(key);
        if (!process["run-start"].is_null()) read_process(process, identity.process.emplace());
      } else if (identity.run_id.empty() || !identity.process ||
                 (key != "events" && key != "tree" && key != "functions")) {
        stream.scanner().skip_value();
      } else {
        return false;
      }
      return true;
    });
    return identity;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

}  // namespace hperf::report
