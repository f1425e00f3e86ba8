#include <fmt/format.h>

#include <algorithm>

#include "collector/analysis/overview.h"
#include "collector/exports/exports.h"
#include "collector/exports/json_output.h"

namespace hperf::exports {
namespace {

std::string microseconds(int64_t ns) { return fmt::format("{}.{:03}", ns / 1000, ns % 1000); }

class TraceWriter {
 public:
  TraceWriter(const Export& what, OutputFile& out) : what_(what), profile_(what.profile), out_(out) {
    for (const std::string& name : exported_names(profile_)) names_.push_back(ascii_json_string(name));
    for (const Counter& counter : profile_.counters) counters_.push_back(ascii_json_string(counter.name));
  }

  void write() {
    out_.write(R"({"displayTimeUnit":"ns","traceEvents":[)");
    for (Index process = 0; process < static_cast<Index>(profile_.processes.size()); ++process) write_process(process);
    for (const Thread& thread : profile_.threads) write_thread(thread);
    out_.write("\n]}\n");
  }

 private:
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

  void write_thread(const Thread& thread) {
    // Ids are reused too, and slices of one track must nest.
    const auto track = &thread - profile_.threads.data() + 1;
    event('M', thread.process,
          fmt::format(R"("tid":{},"name":"thread_name","args":{{"name":{}}})", track,
                      ascii_json_string(analysis::thread_title(profile_, thread))));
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
  std::vector<std::string> names_;  // Quoted, as are the counters' names.
  std::vector<std::string> counters_;
  const char* separator_ = "";
};

}  // namespace

void write_chrome(const Export& what, OutputFile& out) { TraceWriter(what, out).write(); }

}  // namespace hperf::exports
