#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include "collector/analysis/overview.h"
#include "collector/analysis/waits.h"
#include "collector/exports/exports.h"
#include "collector/exports/json_output.h"
#include "collector/model/cpu.h"
#include "collector/support/text.h"
#include "collector/symbols/shown_name.h"

namespace hperf::exports {
namespace {

std::string microseconds(int64_t ns) { return fmt::format("{}.{:03}", ns / 1000, ns % 1000); }

class TraceWriter {
 public:
  TraceWriter(const Export& what, OutputFile& out)
      : what_(what), profile_(what.profile), out_(out), period_ns_(std::llround(sample_period_ns(profile_))) {
    for (const Thread& thread : profile_.threads) by_id_[{thread.process, thread.id, thread.start_ns}] = &thread;
    for (const std::string& name : exported_names(profile_)) names_.push_back(ascii_json_string(name));
    for (const Counter& counter : profile_.counters) counters_.push_back(ascii_json_string(counter.name));
  }

  void write() {
    out_.write(R"({"displayTimeUnit":"ns","traceEvents":[)");
    for (Index process = 0; process < static_cast<Index>(profile_.processes.size()); ++process) write_process(process);
    for (const Thread& thread : profile_.threads) write_thread(thread);
    for (const Thread& thread : profile_.threads) write_waits(thread);
    write_arrows();
    out_.write("\n]}\n");
  }

 private:
  struct Track {
    Index process;
    int64_t id;
  };

  void event(char phase, Index process, const std::string& rest) {
    // Real process ids repeat across hosts and after exec, so they appear only in the names.
    out_.write(fmt::format("{}\n{{\"ph\":\"{}\",\"pid\":{},{}}}", separator_, phase, process + 1, rest));
    separator_ = ",";
  }

  std::string since_start(int64_t ns) const { return microseconds(std::max<int64_t>(ns - profile_.start_ns, 0)); }

  void write_process(Index index) {
    const Process& process = profile_.processes[index];
    event('M', index,
          R"("name":"process_name","args":{"name":)" + ascii_json_string(analysis::process_title(process)) + "}");
    if (!process.heap) return;
    for (const HeapSample& sample : process.heap->curve) {
      event('C', index,
            fmt::format(R"("name":"heap","ts":{},"args":{{"live bytes":{},"highest bytes":{}}})",
                        since_start(sample.time_ns), sample.live_bytes, sample.max_bytes));
    }
  }

  // Ids are reused too, and slices of one track must nest.
  Track track_of(const Thread& thread) const { return {thread.process, &thread - profile_.threads.data() + 1}; }

  void name_track(Track track, const std::string& name) {
    event('M', track.process,
          fmt::format(R"("tid":{},"name":"thread_name","args":{{"name":{}}})", track.id, ascii_json_string(name)));
  }

  // A wait need not nest in the calls or samples around it.
  Track wait_track_of(const Thread& thread) {
    const Track track{thread.process, track_of(thread).id + std::ssize(profile_.threads)};
    if (with_wait_tracks_.insert(&thread).second)
      name_track(track, analysis::thread_title(profile_, thread) + ": waits");
    return track;
  }

  // `name` is quoted.
  void event_at(char phase, Track track, const char* category, const std::string& name, int64_t ns,
                const std::string& rest) {
    event(phase, track.process,
          fmt::format(R"("tid":{},"cat":"{}","name":{},"ts":{}{})", track.id, category, name, since_start(ns), rest));
  }

  void slice(Track track, const char* category, const std::string& name, int64_t start_ns, int64_t end_ns) {
    event_at('X', track, category, name, start_ns, R"(,"dur":)" + microseconds(end_ns - start_ns));
  }

  void write_thread(const Thread& thread) {
    name_track(track_of(thread), analysis::thread_title(profile_, thread));
    if (what_.metric.source == Source::kSamples || (thread.calls == 0 && thread.timeline.calls.empty()))
      return draw_samples(thread);
    write_calls(thread);
    for (const SampleEvent& sample : thread.timeline.samples) {
      const analysis::PathStep step = analysis::path_with_lines(profile_, profile_.samples[sample.sample], 1)[0];
      event_at('i', track_of(thread), "sample", R"("sample")", sample.time_ns,
               fmt::format(R"(,"s":"t","args":{{"function":{},"line":{}}})", names_[step.function],
                           step.line != 0 ? std::to_string(step.line) : "null"));
    }
  }

  // A sample stands for the period before it. Neighbours join in the frames that they share.
  void draw_samples(const Thread& thread) {
    struct Span {
      Index function;
      int64_t start_ns;
      int64_t end_ns;
    };
    std::vector<Span> spans;
    std::vector<size_t> open;
    int64_t previous_ns = std::max(thread.start_ns, profile_.start_ns);
    for (const SampleEvent& sample : thread.timeline.samples) {
      const int64_t end_ns = std::max(sample.time_ns, previous_ns);
      const bool follows = end_ns - previous_ns <= period_ns_ + period_ns_ / 2;
      const int64_t start_ns = follows ? previous_ns : end_ns - period_ns_;
      std::vector<analysis::PathStep> path = what_.limited_path(profile_.samples[sample.sample]);
      std::ranges::reverse(path);
      size_t shared = 0;
      while (follows && shared < std::min(open.size(), path.size()) &&
             spans[open[shared]].function == path[shared].function)
        spans[open[shared++]].end_ns = end_ns;
      for (open.resize(shared); open.size() < path.size(); open.push_back(spans.size() - 1))
        spans.push_back({path[open.size()].function, start_ns, end_ns});
      previous_ns = end_ns;
    }
    for (const Span& span : spans) slice(track_of(thread), "sample", names_[span.function], span.start_ns, span.end_ns);
  }

  std::string name_at(const analysis::StackEntry& place) const {
    const std::string name = display_name(profile_.functions[place.function]);
    return place.line == 0 ? name : fmt::format("{} ({})", name, symbols::short_location(place.file, place.line));
  }

  void write_waits(const Thread& thread) {
    int64_t free_from_ns = profile_.start_ns;
    for (const WaitEvent& one : thread.timeline.waits) {
      const Track track = wait_track_of(thread);
      if (one.wait == kNone) {
        event_at('i', track, "wait", one.kind == WaitKind::kPreempted ? R"("pre-empted")" : R"("blocked unseen")",
                 one.end_ns,
                 fmt::format(R"(,"s":"t","args":{{"off-cpu-ns":{},"within-ns":{}}})", one.off_cpu_ns,
                             one.end_ns - one.start_ns));
        continue;
      }
      const Wait& wait = profile_.waits[one.wait];
      const auto [name, added] = wait_names_.try_emplace(one.wait);
      if (added && wait.kind != WaitKind::kOther) {
        name->second = ascii_json_string(printable(name_at(analysis::place_of_wait(profile_, wait)) + " waits for " +
                                                   analysis::describe_awaited(wait.kind, wait.object)));
      }
      const int64_t start_ns = std::max(one.start_ns, free_from_ns);
      if (name->second.empty() || one.end_ns <= start_ns) continue;
      slice(track, "wait", name->second, start_ns, free_from_ns = one.end_ns);
      if (one.cause != kNone && one.end_ns - start_ns > 2) caused_.emplace_back(&thread, &one);
    }
  }

  // Of the threads that had an id, the last one to start before that moment.
  const Thread* thread_with(Index process, int64_t id, int64_t ns) const {
    const auto after = by_id_.upper_bound({process, id, ns});
    const Thread* thread = after == by_id_.begin() ? nullptr : std::prev(after)->second;
    return thread != nullptr && thread->process == process && thread->id == id ? thread : nullptr;
  }

  // An arrow must start and end inside a slice, so the holder gets one of a nanosecond as the wait ends.
  void write_arrows() {
    int64_t count = 0;
    for (const auto& [waiter, one] : caused_) {
      const Thread* holder = thread_with(waiter->process, one->cause_thread, one->end_ns);
      if (holder == nullptr) continue;
      const Wait& wait = profile_.waits[one->wait];
      const std::string awaited = analysis::describe_awaited(wait.kind, wait.object);
      const std::string deed = name_at(analysis::place_of_cause(profile_, one->cause)) +
                               (wait.kind == WaitKind::kLock ? " held " : " signalled ") + awaited;
      const std::string name = ascii_json_string(printable(awaited)), id = fmt::format(R"(,"id":{})", ++count);
      const Track from = wait_track_of(*holder);
      slice(from, "cause", ascii_json_string(printable(deed)), one->end_ns - 2, one->end_ns - 1);
      event_at('s', from, "cause", name, one->end_ns - 2, id);
      event_at('f', wait_track_of(*waiter), "cause", name, one->end_ns - 1, id + R"(,"bp":"e")");
    }
  }

  void write_calls(const Thread& thread) {
    const int64_t track = track_of(thread).id;
    for (size_t at = 0; at < thread.timeline.calls.size(); ++at) {
      const Call& call = thread.timeline.calls[at];
      const auto depth = static_cast<size_t>(call.depth);
      if (depth > what_.max_depth) continue;
      const std::string head =
          fmt::format(R"("tid":{},"name":{},"ts":{})", track,
                      names_[depth == what_.max_depth ? what_.deeper : call.function], since_start(call.start_ns));
      event('X', thread.process, head + R"(,"dur":)" + microseconds(call.end_ns - call.start_ns));
      // speedscope makes a frame of each distinct name and `args`, but ignores instant events.
      if (const std::string details = arguments(thread.timeline, at); !details.empty()) {
        event('i', thread.process, head + details);
      }
    }
  }

  std::string arguments(const Timeline& timeline, size_t at) const {
    const Call& call = timeline.calls[at];
    std::string list;
    if (call.label != kNone) list += R"(,"label":)" + ascii_json_string(timeline.labels[call.label]);
    if (call.unfinished) list += R"(,"unfinished":true)";
    if (call.inherited) list += R"(,"inherited":true)";
    if (call.dropped_ns > 0) list += fmt::format(R"(,"dropped-ns":{})", call.dropped_ns);
    for (size_t which = 0; which < timeline.counters.size(); ++which) {
      if (at >= timeline.counters[which].size()) continue;
      if (const auto value = timeline.counters[which][at]) list += fmt::format(",{}:{}", counters_[which], *value);
    }
    return list.empty() ? "" : R"(,"s":"t","args":{)" + list.substr(1) + "}";
  }

  const Export& what_;
  const Profile& profile_;
  OutputFile& out_;
  const int64_t period_ns_;
  std::map<std::tuple<Index, int64_t, int64_t>, const Thread*> by_id_;  // By process, id and start.
  std::set<const Thread*> with_wait_tracks_;
  std::map<Index, std::string> wait_names_;
  std::vector<std::pair<const Thread*, const WaitEvent*>> caused_;
  std::vector<std::string> names_;  // Quoted, as are the counters' names.
  std::vector<std::string> counters_;
  const char* separator_ = "";
};

}  // namespace

void write_chrome(const Export& what, OutputFile& out) { TraceWriter(what, out).write(); }

}  // namespace hperf::exports
