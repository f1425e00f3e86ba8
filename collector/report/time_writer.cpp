#include "collector/report/column_writer.h"
#include "collector/report/time_json.h"

namespace hperf::report {
namespace {

void write_times(const ThreadTimes& times, JsonFile& out) {
  out << ",\n\"times\":{\"user-ns\":" << times.user_ns << R"(,"kernel-ns":)" << times.kernel_ns << R"(,"preempted-ns":)"
      << times.preempted_ns << R"(,"blocked-ns":)" << times.blocked_ns << "}";
}

void write_samples(const std::vector<Sample>& samples, const SampleTotals& totals, JsonFile& out) {
  out << ",\n\"samples\":{\"cut\":" << totals.cut << R"(,"profiler-ns":)" << totals.profiler_ns
      << R"(,"unrecorded-ns":)" << totals.unrecorded_ns;
  write_column(out, R"(,"node":)", samples, &Sample::node);
  write_column(out, R"(,"frame":)", samples, &Sample::frame);
  write_column(out, R"(,"count":)", samples, &Sample::count);
  write_column(out, R"(,"cpu-ns":)", samples, &Sample::cpu_ns);
  out << "}";
}

void write_waits(const std::vector<Wait>& waits, JsonFile& out) {
  write_list(out << ",\n\"waits\":", waits, [&](const Wait& wait) {
    out << "\n{\"kind\":" << Quoted{wait_kind_name(wait.kind)} << R"(,"node":)" << wait.node << R"(,"frame":)"
        << wait.frame << R"(,"object":)" << TextOrNull{wait.object} << R"(,"count":)" << wait.count << R"(,"total-ns":)"
        << wait.total_ns << R"(,"max-ns":)" << wait.max_ns;
    if (wait.idle) out << R"(,"idle":true)";
    write_list(out << R"(,"causes":)", wait.causes,
               [&](const WaitCause& cause) { out << "[" << cause.frame << "," << cause.total_ns << "]"; });
    out << "}";
  });
}

void write_open_wait(const OpenWait& open, JsonFile& out) {
  out << ",\n\"open-wait\":{\"wait\":" << open.wait << R"(,"start":)" << WallTime{open.start_ns};
  write_column(out, R"(,"held-by":)", open.held_by);
  out << "}";
}

void write_timeline(const Timeline& timeline, int64_t origin_ns, JsonFile& out) {
  const auto offset = [origin_ns](int64_t time_ns) { return std::max<int64_t>(0, time_ns - origin_ns); };
  if (const std::vector<SampleEvent>& events = timeline.samples; !events.empty()) {
    write_column(out, ",\n\"sample-events\":{\"offset-ns\":", events,
                 [&](const SampleEvent& event) { return offset(event.time_ns); });
    write_column(out, R"(,"sample":)", events, &SampleEvent::sample);
    out << "}";
  }
  if (const std::vector<WaitEvent>& events = timeline.waits; !events.empty()) {
    write_column(out, ",\n\"wait-events\":{\"offset-ns\":", events,
                 [&](const WaitEvent& event) { return offset(event.start_ns); });
    write_column(out, R"(,"duration-ns":)", events,
                 [](const WaitEvent& event) { return event.end_ns - event.start_ns; });
    write_column(out, R"(,"off-cpu-ns":)", events, &WaitEvent::off_cpu_ns);
    write_column(out, R"(,"wait":)", events, &WaitEvent::wait);
    write_column(out, R"(,"preempted":)", events,
                 [](const WaitEvent& event) { return int{event.kind == WaitKind::kPreempted}; });
    write_column(out, R"(,"cause":)", events, &WaitEvent::cause);
    write_column(out, R"(,"cause-thread":)", events, &WaitEvent::cause_thread);
    out << "}";
  }
}

}  // namespace

void write_time_parts(const ThreadProfile& profile, JsonFile& out) {
  const Thread& thread = profile.thread;
  if (thread.times) write_times(*thread.times, out);
  if (!profile.time_stacks.frames.empty()) {
    write_frame_table(out << ",\n\"stacks\":{", profile.time_stacks);
    out << "}";
  }
  if (thread.samples) write_samples(profile.samples, *thread.samples, out);
  if (profile.process.records_waits) write_waits(profile.waits, out);
  if (thread.open_wait) write_open_wait(*thread.open_wait, out);
  write_timeline(thread.timeline, thread.start_ns, out);
}

}  // namespace hperf::report
