#include "collector/input/report_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <limits>
#include <set>
#include <utility>

#include "collector/input/json_stream.h"
#include "collector/input/limits.h"
#include "collector/input/report_tables.h"
#include "collector/support/error.h"
#include "collector/support/units.h"

namespace hperf {
namespace {

constexpr std::string_view kFiletype = "hperf-report";

// The file is readable, but not ours. This explains more than any fault found in its contents.
class ForeignFile : public InputError {
 public:
  using InputError::InputError;
};

// Walks a report's keys, and answers itself for those that say what the file is.
bool read_envelope(JsonStream& stream, const std::function<bool(const std::string&)>& read) {
  const char first = stream.scanner().peek();
  if (first == '\xff' || first == '\xfe' || first == '\0') throw ForeignFile("it is not UTF-8 text, as a report is");
  if (first != '{') throw ForeignFile("it is not an hperf report, which is a JSON object");
  bool has_filetype = false;
  std::string version;
  const bool whole = stream.members("the report", [&](const std::string& key) {
    if (key == "filetype") {
      const std::string_view filetype = stream.value(key).text();
      if (filetype != kFiletype)
        throw ForeignFile(fmt::format("it is not an hperf report: its \"filetype\" is \"{:.40}\"", filetype));
      has_filetype = true;
    } else if (key == "version") {
      version = stream.scanner().value();
      if (version.starts_with('"'))
        throw InputError(fmt::format("\"version\" has {:.20} where a number belongs", version));
    } else {
      return read(key);
    }
    if (has_filetype && !version.empty() && version != "1" && version != "1.0") {
      throw ForeignFile(
          fmt::format("it has version {:.20} of the report format, and this hperf reads version 1 only", version));
    }
    return true;
  });
  if (!whole) return false;
  if (!has_filetype) throw ForeignFile("it is not an hperf report: it has no \"filetype\"");
  if (version.empty()) throw ForeignFile("\"version\" is missing");
  stream.scanner().expect_end();
  return true;
}

[[noreturn]] void refuse_counters() {
  throw InputError(fmt::format("it has more counters than the limit of {}", kMaxRunCounters));
}

void read_process(const Json& json, Report& report) {
  if (json.is_null()) return;
  Process& process = report.process;
  process.pid = json["pid"].maybe_integer();
  process.parent_pid = json["parent-pid"].maybe_integer();
  process.rank = json["rank"].maybe_integer();
  process.program = json["program"].text();
  for (const Json& word : json["command"].items()) process.command.push_back(word.string());
  process.host = json["host"].text();
  process.first = json["first"].flag();
  process.forked = json["forked"].flag();
  if (!json["run-start"].is_null()) report.run_start_ns = json["run-start"].time();
  process.start_ns = json["start"].time();
  process.end_ns = std::max(process.start_ns, json["end"].time());
  const Json ending = json["ending"];
  process.ending = {ending["kind"].string(), ending["status"].maybe_integer(), ending["signal"].string(),
                    ending["thread"].maybe_integer()};
  process.clock = json["clock"].text();
  process.fast_timing = json["timing"].text() == "fast";
  process.instrumented = json["instrumented"].flag();
  if (const Json hooks = json["calibration"]; !hooks.is_null()) {
    process.hook_ns = hooks["inside-ns"].number() + hooks["outside-ns"].number();
  }
  for (const Json& note : json["notes"].items()) process.notes.push_back(note.string());
  for (const Json& counter : json["counters"].items()) {
    report.counters.push_back({counter["name"].string(), counter["available"].flag(), counter["multiplexed"].flag(),
                               counter["reason"].string()});
  }
  if (report.counters.size() > kMaxRunCounters) refuse_counters();
  report.process_threads = json["threads"].maybe_amount().value_or(0);
}

Index read_index(const Json& json) {
  const int64_t value = json.integer();
  if (value < kNone || value > std::numeric_limits<Index>::max()) json.fail("an index");
  return static_cast<Index>(value);
}

void read_thread(const Json& json, Report& report) {
  if (json.is_null()) return;
  Thread& thread = report.thread;
  thread.name = json["name"].text();
  thread.main = json["main"].flag();
  thread.start_ns = json["start"].time();
  thread.end_ns = std::max(thread.start_ns, json["end"].time());
  thread.overhead_ns = json["overhead-ns"].maybe_amount();
  thread.merged_threads = std::clamp<int64_t>(json["merged-threads"].maybe_amount().value_or(1), 1, UINT32_MAX);
  thread.filtered_calls = json["filtered-calls"].maybe_amount().value_or(0);
  report.magnitude += static_cast<double>(thread.overhead_ns.value_or(0)) + static_cast<double>(thread.filtered_calls);
  for (const Json& function : json["open"].items()) thread.open.push_back(read_index(function));
}

void read_function(const Json& json, bool raw, Report& report) {
  Function& function = report.functions.emplace_back();
  function.name = json["name"].text();
  function.signature = json["signature"].is_null() ? function.name : json["signature"].string();
  function.file = json["file"].text();
  function.line = json["line"].is_null() ? 0 : std::max(read_index(json["line"]), 0);
  function.module = json["module"].text();
  if (!json["address"].is_null()) function.address = json["address"].address();
  function.system = json["system"].flag();
  for (const FunctionKind kind : {FunctionKind::kScope, FunctionKind::kUnwound, FunctionKind::kMarker}) {
    if (json["kind"].text() == kind_name(kind)) function.kind = kind;
  }
  for (const Json& bucket : json["latency"].items()) {
    const std::vector<Json> row = bucket.items();
    if (row.size() < 3) bucket.fail("a row of three numbers");
    function.latency.push_back({static_cast<int64_t>(row[1].number()), row[raw ? 1 : 0].number(), row[2].amount()});
    report.magnitude += row[2].number();
  }
}

void read_tick(const Json& json, Report& report) {
  report.ticks.push_back({json["tag"].string(), json["count"].amount(), json["total-ns"].amount(),
                          json["min-ns"].maybe_amount().value_or(0), json["max-ns"].maybe_amount().value_or(0)});
  report.magnitude += json["count"].number() + json["total-ns"].number();
}

// Gives false for a type of event that the format does not have.
bool read_event(const Json& json, bool raw, Events& events) {
  const Json type_json = json["type"];
  if (type_json.is_null()) type_json.fail("text");
  const std::string_view type = type_json.text();
  Event event;
  if (type == "func-enter" || type == "func-leave") {
    const Json name = json["func-name"];
    if (name.is_null()) name.fail("text");
    event.name = events.names(name.text());
  }
  if (type == "func-enter") {
    const Json label = json["label"];
    event.first = json["func-id"].maybe_integer().value_or(kNone);
    event.second = label.is_null() ? kNone : events.labels(label.text());
    event.flagged = json["inherited"].flag();
  } else if (type == "func-leave") {
    event.type = Event::kLeave;
    for (const Json& member : json.members()) {
      if (member.key() == "overhead-ns" && !raw) event.first = member.maybe_amount().value_or(0);
      if (member.key() == "dropped-ns") event.second = member.maybe_amount().value_or(Call::kUnknown);
      if (member.key() == "unfinished") event.flagged = member.flag();
      if (member.key() != "counters") continue;
      for (const Json& counter : member.members()) {
        if (!counter.is_null())
          events.counters.push_back({events.list.size(), events.counter_names(counter.key()), counter.integer()});
      }
    }
  } else if (type == "mem-alloc" || type == "mem-free") {
    event.type = type == "mem-alloc" ? Event::kAlloc : Event::kFree;
    event.first = static_cast<int64_t>(json["ptr"].address());
    if (event.type == Event::kAlloc) event.second = json["size"].amount();
  } else {
    return false;
  }
  event.time_ns = json["timestamp"].time();
  events.list.push_back(event);
  return true;
}

int64_t read_events(JsonStream& stream, bool raw, Report& report) {
  int64_t count = 0;
  int64_t unknown = 0;
  const Events& events = report.events;
  size_t spent = 0;
  stream.passing_items("events", [&](const Json& json) {
    if (++count > static_cast<int64_t>(kMaxLoadedEvents)) {
      throw InputError("it has more events than the limit of " + format_count(kMaxLoadedEvents));
    }
    try {
      unknown += !read_event(json, raw, report.events);
    } catch (const InputError& error) {
      throw InputError(fmt::format("in event {}, {}", count, error.what()));
    }
    if (events.counter_names.texts().size() > kMaxRunCounters) refuse_counters();
    const size_t held = events.bytes();
    stream.memory().spend(held - std::exchange(spent, held));
  });
  if (unknown > 0) report.warnings.push_back("skipped " + count_of(unknown, "event") + " of an unknown type");
  return count;
}

void note_extremes(const Extremes& extremes, Report& report) {
  for (size_t row = 0; row < extremes.min_ns.size(); ++row) {
    Function& function = report.functions[report.tree.nodes[row].function];
    if (extremes.min_ns[row] >= 0 && extremes.max_ns[row] >= 0)
      function.widen(extremes.min_ns[row], extremes.max_ns[row]);
  }
}

Report read_contents(const std::filesystem::path& path, const LoadOptions& options, MemoryAllowance& memory) {
  Report report;
  report.path = path;
  Extremes extremes;
  std::optional<int64_t> stated_events;
  std::optional<int64_t> found_events;
  std::set<std::string> seen;
  JsonStream stream(path, memory);
  read_envelope(stream, [&](const std::string& key) {
    if (!seen.insert(key).second) throw InputError(fmt::format("it has \"{:.40}\" twice", key));
    if (key == "events" && (options.timelines || !report.has_totals)) {
      found_events = read_events(stream, options.raw, report);
    } else if (key == "events") {
      stream.scanner().skip_value();
    } else if (key == "tree") {
      report.has_totals = stream.scanner().peek() == '{';
      extremes = read_tree(stream, options.raw, report);
    } else if (key == "heap") {
      read_heap(stream, report);
    } else if (key == "functions") {
      stream.items(key, [&](const Json& json) { read_function(json, options.raw, report); });
    } else if (key == "ticks") {
      stream.items(key, [&](const Json& json) { read_tick(json, report); });
    } else {
      const Json value = stream.value(key);
      if (key == "unique-id") report.thread.id = value.integer();
      if (key == "num-events") stated_events = value.maybe_integer();
      if (key == "dropped-events") report.thread.dropped_events = value.maybe_amount().value_or(0);
      if (key == "run-id") report.run_id = value.text();
      if (key == "image-id") report.process.image_id = value.text();
      if (key == "snapshot") report.snapshot = value.flag();
      if (key == "process") read_process(value, report);
      if (key == "thread") read_thread(value, report);
    }
    return true;
  });
  if (!seen.contains("events")) throw InputError("\"events\" is missing");

  report.thread.events = found_events.value_or(std::max<int64_t>(stated_events.value_or(0), 0));
  report.magnitude += static_cast<double>(report.thread.events) + static_cast<double>(report.thread.dropped_events);
  if (stated_events && found_events && *stated_events != *found_events) {
    report.warnings.push_back(
        fmt::format("\"num-events\" says {}, but it has {}; read them all", *stated_events, *found_events));
  }
  if (!report.has_totals) return report;
  check_references(report);
  note_extremes(extremes, report);
  if (report.process.heap) {
    const int64_t start = report.process.start_ns;
    for (HeapSample& sample : report.process.heap->curve) {
      sample.time_ns = start + std::clamp<int64_t>(sample.time_ns, 0, std::numeric_limits<int64_t>::max() - start);
    }
  }
  return report;
}

Launch launch_of(const Json& process) {
  const std::hash<std::string_view> hash;
  std::string command;
  for (const Json& word : process["command"].items()) command.append(word.text()).push_back('\0');
  return {.rank = process["rank"].maybe_integer(),
          .start_ns = process["start"].time(),
          .end_ns = process["end"].time(),
          .program = hash(process["program"].text()),
          .command = hash(command),
          .parent = hash(process["host"].text()) + process["parent-pid"].maybe_integer().value_or(0)};
}

// With its keys in another order, a foreign file may have failed before it said what it is.
std::optional<std::string> foreign_cause(const std::filesystem::path& path) {
  try {
    if (!is_regular_file(path)) return std::nullopt;
    MemoryAllowance memory;
    JsonStream stream(path, memory);
    read_envelope(stream, [&](const std::string&) {
      stream.scanner().skip_value();
      return true;
    });
  } catch (const ForeignFile& error) {
    return error.what();
  } catch (const std::runtime_error&) {
    return std::nullopt;
  }
  return std::nullopt;
}

}  // namespace

Report read_report(const std::filesystem::path& path, const LoadOptions& options, MemoryAllowance& memory) {
  try {
    return read_contents(path, options, memory);
  } catch (const InputError& error) {
    throw InputError("cannot read " + path.string() + ": " + foreign_cause(path).value_or(error.what()));
  }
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
        const Json process = stream.value(key);
        if (!process["run-start"].is_null()) identity.run_start_ns = process["run-start"].time();
        if (identity.run_start_ns) identity.launch = launch_of(process);
      } else if (identity.run_id.empty() || !identity.run_start_ns ||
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

}  // namespace hperf
