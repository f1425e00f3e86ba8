#include <algorithm>
#include <limits>

#include "collector/report/allowance.h"
#include "collector/report/column_table.h"
#include "collector/report/limits.h"
#include "collector/report/time_json.h"

namespace hperf::report {
namespace {

int64_t add_offset(int64_t time_ns, int64_t offset_ns) {
  return time_ns + std::clamp<int64_t>(offset_ns, 0, std::numeric_limits<int64_t>::max() - time_ns);
}

Stack stack_at(int64_t node, int64_t frame) { return {to_index(node), to_index(frame), node != kNone}; }

Index read_row_number(const JsonValue& json) { return to_index(std::max<int64_t>(json.integer(), kNone - 1)); }

void read_samples(const JsonValue& json, ThreadProfile& profile) {
  SampleTotals& totals = profile.thread.samples.emplace(SampleTotals{.cut = json["cut"].amount(),
                                                                     .profiler_ns = json["profiler-ns"].amount(),
                                                                     .unrecorded_ns = json["unrecorded-ns"].amount()});
  ColumnTable table("samples");
  table.add_all(json, {"node", "frame", "count", "cpu-ns"});
  const Integers nodes = table.take("node"), frames = table.take("frame");
  const Integers counts = table.take_amounts("count"), times = table.take_amounts("cpu-ns");
  for (size_t row = 0; row < nodes.size(); ++row) {
    require_summable(static_cast<double>(totals.count) + static_cast<double>(totals.cpu_ns) +
                     static_cast<double>(counts[row]) + static_cast<double>(times[row]));
    profile.samples.push_back({stack_at(nodes[row], frames[row]), counts[row], times[row]});
    totals.count += counts[row];
    totals.cpu_ns += times[row];
  }
}

Wait read_wait(const JsonValue& json) {
  Wait wait{stack_at(read_row_number(json["node"]), read_row_number(json["frame"])),
            wait_kind_named(json["kind"].text()).value_or(WaitKind::kOther),
            bounded_name(json["object"].string()),
            json["idle"].flag(),
            json["count"].amount(),
            json["total-ns"].amount(),
            json["max-ns"].amount()};
  for (const JsonValue& cause : json["causes"].items()) {
    const std::vector<JsonValue> pair = cause.items();
    if (pair.size() < 2) cause.fail("a frame and a time");
    wait.causes.push_back({read_row_number(pair[0]), pair[1].amount()});
  }
  return wait;
}

OpenWait read_open_wait(const JsonValue& json) {
  OpenWait open{read_row_number(json["wait"]), json["start"].time()};
  for (const JsonValue& id : json["held-by"].items()) open.held_by.push_back(id.integer());
  return open;
}

void read_sample_events(const JsonValue& json, Timeline& timeline) {
  ColumnTable table("sample-events");
  table.add_all(json, {"offset-ns", "sample"});
  const Integers offsets = table.take_amounts("offset-ns"), samples = table.take("sample");
  for (size_t row = 0; row < offsets.size(); ++row) timeline.samples.push_back({offsets[row], to_index(samples[row])});
}

// Until they are linked, `end_ns` is the duration.
void read_wait_events(const JsonValue& json, Timeline& timeline) {
  ColumnTable table("wait-events");
  table.add_all(json, {"offset-ns", "duration-ns", "off-cpu-ns", "wait", "preempted", "cause", "cause-thread"});
  const Integers offsets = table.take_amounts("offset-ns"), durations = table.take_amounts("duration-ns");
  const Integers off_cpu = table.take_amounts("off-cpu-ns"), waits = table.take("wait"),
                 preempted = table.take("preempted");
  const Integers causes = table.take("cause"), threads = table.take("cause-thread");
  for (size_t row = 0; row < offsets.size(); ++row) {
    timeline.waits.push_back({offsets[row], durations[row], std::min(off_cpu[row], durations[row]),
                              preempted[row] > 0 ? WaitKind::kPreempted : WaitKind::kOther, to_index(waits[row]),
                              to_index(causes[row]), threads[row]});
  }
}

}  // namespace

bool read_time_part(const std::string& key, JsonStream& stream, bool wants_timeline, ThreadProfile& profile) {
  if (key == "stacks") {
    stream.members(key, [&](const std::string& part) {
      read_frame_table(part, stream.value(part), profile.time_stacks);
      return true;
    });
  } else if (key == "waits") {
    profile.process.records_waits = stream.scanner().peek() == '[';
    stream.items(key, [&](const JsonValue& json) { profile.waits.push_back(read_wait(json)); });
  } else if ((key == "sample-events" || key == "wait-events") && !wants_timeline) {
    stream.scanner().skip_value();
  } else if (key == "sample-events" || key == "wait-events") {
    (key == "wait-events" ? read_wait_events : read_sample_events)(stream.value(key), profile.thread.timeline);
  } else if (key == "times" || key == "samples" || key == "open-wait") {
    const JsonValue json = stream.value(key);
    if (json.is_null()) return true;
    if (key == "samples") read_samples(json, profile);
    if (key == "open-wait") profile.thread.open_wait = read_open_wait(json);
    if (key == "times")
      profile.thread.times = {json["user-ns"].amount(), json["kernel-ns"].amount(), json["preempted-ns"].maybe_amount(),
                              json["blocked-ns"].maybe_amount()};
  } else {
    return false;
  }
  return true;
}

void link_time_parts(ThreadProfile& profile) {
  const size_t frames = profile.time_stacks.frames.size();
  const auto check_stack = [&](const Stack& stack, const std::string& table) {
    check_index(stack.node, profile.rows.size(), true, "a \"node\" in " + table);
    check_index(stack.frame, frames, false, "a \"frame\" in " + table);
  };
  check_frame_table(profile.time_stacks, profile.functions.size());
  for (const Sample& sample : profile.samples) check_stack(sample, "\"samples\"");
  for (const Wait& wait : profile.waits) {
    check_stack(wait, "\"waits\"");
    for (const WaitCause& cause : wait.causes) check_index(cause.frame, frames, false, "a cause in \"waits\"");
  }
  Thread& thread = profile.thread;
  if (thread.open_wait) check_index(thread.open_wait->wait, profile.waits.size(), false, "\"open-wait\"");
  for (SampleEvent& event : thread.timeline.samples) {
    check_index(event.sample, profile.samples.size(), false, "a \"sample\" in \"sample-events\"");
    event.time_ns = add_offset(thread.start_ns, event.time_ns);
  }
  for (WaitEvent& event : thread.timeline.waits) {
    check_index(event.wait, profile.waits.size(), true, "a \"wait\" in \"wait-events\"");
    check_index(event.cause, frames, true, "a \"cause\" in \"wait-events\"");
    event.start_ns = add_offset(thread.start_ns, event.start_ns);
    event.end_ns = add_offset(event.start_ns, event.end_ns);
    if (event.wait != kNone) event.kind = profile.waits[event.wait].kind;
  }
}

}  // namespace hperf::report
