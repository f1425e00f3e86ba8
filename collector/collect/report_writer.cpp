#include "collector/collect/report_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <unordered_map>

#include "collector/collect/call_extremes.h"
#include "collector/collect/event_writer.h"
#include "collector/collect/heap_tables.h"
#include "collector/collect/log.h"
#include "collector/collect/notes.h"
#include "collector/collect/process_json.h"
#include "collector/support/shared_work.h"

namespace hperf {
namespace {

// In records: less work than this is done sooner than a thread starts.
constexpr size_t kWorkWorthAThread = 2000;
constexpr size_t kWorkOfAFile = 200;

struct Index {
  uint32_t value;
};
struct Figure {
  int64_t value;
};
struct TextOrNull {
  std::string_view text;
};
struct SizeList {
  const SiteRow& site;
};

ReportFile& operator<<(ReportFile& out, Index index) { return out << int32_t(index.value); }
ReportFile& operator<<(ReportFile& out, Figure figure) {
  return figure.value == kNotMeasured ? out << "null" : out << figure.value;
}
ReportFile& operator<<(ReportFile& out, TextOrNull text) {
  return text.text.empty() ? out << "null" : out << Quoted{text.text};
}
ReportFile& operator<<(ReportFile& out, SizeList list) {
  const char* start = "[";
  for (const auto& [size_class, blocks] : list.site.sizes) {
    out << std::exchange(start, ",") << "[" << (uint64_t{1} << size_class) << "," << blocks << "]";
  }
  return out << "]";
}

std::string_view boolean(bool value) { return value ? "true" : "false"; }

// `start` is the JSON up to the list, such as `,"calls":`.
template <class Rows, class Cell>
void write_column(ReportFile& out, std::string_view start, const Rows& rows, Cell cell) {
  out << start << "[";
  bool first = true;
  for (const auto& row : rows) {
    if (!std::exchange(first, false)) out << ",";
    out << cell(row);
  }
  out << "]";
}

// What is worked out once for all of an image's reports.
struct Shared {
  const Image& image;
  std::string process;
  int64_t live_bytes = 0;
  std::function<void(size_t)> advance;
};

class ReportWriter {
 public:
  ReportWriter(const Shared& shared, const CapturedThread& thread, ReportFile& out)
      : shared_(shared),
        image_(shared.image),
        capture_(image_.capture),
        thread_(thread),
        out_(out),
        totals_(total_calls(image_, thread, functions_)),
        timed_functions_(functions_.size()),
        timeline_(order_events(image_, thread, totals_, functions_)),
        heap_(tabulate_heap(image_, thread, totals_, functions_)) {}

  void write() {
    out_ << kReportStart << R"("version":1,"unique-id":)" << thread_.record.tid << ","
         << image_id_json(capture_.image_id) << R"(,"run-id":)" << Quoted{capture_.run_id};
    if (capture_.snapshot) out_ << R"(,"snapshot":true)";
    out_ << R"(,"num-events":)" << timeline_.steps.size() << R"(,"dropped-events":)" << timeline_.dropped;
    out_ << ",\n\"process\":" << shared_.process;
    write_thread();
    write_functions();
    write_tree();
    write_heap();
    if (is_first() && !capture_.ticks.empty()) out_ << ",\n\"ticks\":" << ticks_json(capture_);
    shared_.advance(thread_.nodes.size() + kWorkOfAFile);
    out_ << ",\n\"events\":[\n";
    write_events(image_, thread_, totals_, functions_, timeline_, out_, shared_.advance);
    out_ << "]}\n";
  }

 private:
  bool is_first() const { return &thread_ == &capture_.threads.front(); }
  WallTime at(format::Ticks moment) const { return {capture_.time.wall_ns(moment)}; }

  int64_t filtered_calls() const {
    uint64_t calls = 0;
    for (const CapturedNode& node : thread_.nodes) calls += has_flag(node, format::kExcluded) ? node.calls : 0;
    return bounded(calls);
  }

  void write_thread() {
    out_ << ",\n\"thread\":{\"name\":" << Quoted{thread_.name} << R"(,"main":)"
         << boolean(thread_.record.tid == capture_.header.pid) << R"(,"start":)" << at(thread_.start) << R"(,"end":)"
         << at(thread_.end) << R"(,"overhead-ns":)" << totals_.overhead_ns << R"(,"filtered-calls":)"
         << filtered_calls();
    if (thread_.record.folded_threads != 0) out_ << R"(,"merged-threads":)" << thread_.record.folded_threads;
    write_column(out_, R"(,"open":)", totals_.open, [](const OpenFrame& frame) { return frame.function; });
    out_ << "}";
  }

  std::string_view kind_of(uint32_t index) const {
    const FunctionId id = functions_.keys()[index];
    if (image_.is_marker(id)) return "marker";
    return image_.is_scope(id) ? "scope" : index < timed_functions_ ? "function" : "unwound";
  }

  void write_functions() {
    out_ << ",\n\"functions\":[";
    auto latency = totals_.latency.begin();
    for (uint32_t index = 0; index < functions_.size(); ++index) {
      const FunctionId id = functions_.keys()[index];
      const NamedFunction& function = image_.symbols.functions[id];
      const SourceLine& source = function.definition;
      out_ << (index == 0 ? "\n" : ",\n") << R"({"name":)" << Quoted{function.name} << R"(,"signature":)"
           << Quoted{function.signature} << R"(,"file":)" << TextOrNull{source.file} << R"(,"line":)"
           << Figure{source.line != 0 ? source.line : kNotMeasured} << R"(,"module":)" << TextOrNull{function.module}
           << R"(,"address":)" << Figure{function.address ? bounded(*function.address) : kNotMeasured} << R"(,"kind":")"
           << kind_of(index) << R"(","system":)" << boolean(function.system);
      if (index < timed_functions_ && !image_.is_marker(id)) {
        out_ << R"(,"latency":[)";
        for (bool first = true; latency != totals_.latency.end() && latency->function == index; ++latency) {
          if (!std::exchange(first, false)) out_ << ",";
          out_ << "[" << latency->ns << "," << latency->raw_ns << "," << latency->calls << "]";
        }
        out_ << "]";
      }
      out_ << "}";
    }
    out_ << "]";
  }

  void write_times() {
    const auto write_both = [&](std::string_view key, const auto& rows, auto figure) {
      write_column(out_, fmt::format(",\n\"{}\":", key), rows,
                   [&](const auto& row) { return Figure{row.corrected.*figure}; });
      write_column(out_, fmt::format(",\n\"raw-{}\":", key), rows,
                   [&](const auto& row) { return Figure{row.raw.*figure}; });
    };
    write_both("total-ns", totals_.rows, &Timing::total_ns);
    write_both("self-ns", totals_.rows, &Timing::self_ns);
    // Found only now, so that they share no peak of memory with the work on the totals.
    const LargeVector<RowExtremes> extremes = find_extremes(capture_, thread_, totals_);
    write_both("min-ns", extremes, &Extremes::min_ns);
    write_both("max-ns", extremes, &Extremes::max_ns);
  }

  void write_counters(std::string_view key, std::vector<int64_t> CounterColumn::*kind) {
    out_ << ",\n\"" << key << "\":{";
    const std::vector<std::string> names = counter_names(capture_.header);
    for (size_t counter = 0; counter < names.size(); ++counter) {
      if (counter != 0) out_ << ",";
      out_ << Quoted{names[counter]};
      if (counter < capture_.header.counter_count && thread_.record.counter_errors[counter] != 0) {
        out_ << ":null";
      } else {
        write_column(out_, ":", totals_.counters[counter].*kind, [](int64_t value) { return value; });
      }
    }
    out_ << "}";
  }

  void write_tree() {
    const LargeVector<TreeRow>& rows = totals_.rows;
    write_column(out_, ",\n\"tree\":{\"parent\":", rows, [](const TreeRow& row) { return Index{row.parent}; });
    write_column(out_, ",\n\"function\":", rows, [](const TreeRow& row) { return row.function; });
    write_column(out_, ",\n\"calls\":", rows, [](const TreeRow& row) { return row.calls; });
    write_times();
    if (capture_.has(format::kFastTiming)) {
      write_column(out_, ",\n\"estimated\":", totals_.estimated, [](bool estimated) { return int{estimated}; });
    }
    write_counters("counters", &CounterColumn::corrected);
    write_counters("raw-counters", &CounterColumn::raw);
    out_ << "}";
  }

  void write_curve() {
    std::vector<format::CurvePoint> points = capture_.curve;
    points.push_back({capture_.end, shared_.live_bytes, shared_.live_bytes, capture_.resident_bytes});
    using Point = const format::CurvePoint&;
    const auto live = [](Point point) { return std::clamp<int64_t>(point.live_bytes, 0, kMaxFigure); };
    write_column(out_, ",\n\"curve\":{\"offset-ns\":", points,
                 [&](Point point) { return capture_.time.ns(double(excess(point.time, capture_.header.start))); });
    write_column(out_, R"(,"live-bytes":)", points, live);
    write_column(out_, R"(,"max-bytes":)", points,
                 [&](Point point) { return std::clamp(point.max_bytes, live(point), kMaxFigure); });
    write_column(out_, R"(,"resident-bytes":)", points, [](Point point) {
      return Figure{point.resident_bytes != 0 ? bounded(point.resident_bytes) : kNotMeasured};
    });
    out_ << "}";
  }

  void write_frames() {
    const std::vector<FrameRow>& frames = heap_.frames;
    write_column(out_, ",\n\"files\":", heap_.files, [](std::string_view file) { return Quoted{file}; });
    write_column(out_, ",\n\"frames\":{\"parent\":", frames, [](const FrameRow& row) { return Index{row.parent}; });
    write_column(out_, R"(,"function":)", frames, [](const FrameRow& row) { return row.function; });
    write_column(out_, R"(,"file":)", frames, [](const FrameRow& row) { return Index{row.file}; });
    write_column(out_, R"(,"line":)", frames, [](const FrameRow& row) { return row.line; });
    write_column(out_, R"(,"inlined":)", frames, [](const FrameRow& row) { return int{row.inlined}; });
    out_ << "}";
  }

  void write_sites() {
    const std::vector<SiteRow>& sites = heap_.sites;
    write_column(out_, ",\n\"sites\":{\"node\":", sites, [](const SiteRow& row) { return Index{row.node}; });
    write_column(out_, R"(,"frame":)", sites, [](const SiteRow& row) { return row.frame; });
    write_column(out_, R"(,"allocs":)", sites, [](const SiteRow& row) { return row.allocs; });
    write_column(out_, R"(,"alloc-bytes":)", sites, [](const SiteRow& row) { return row.alloc_bytes; });
    write_column(out_, R"(,"leaks":)", sites, [](const SiteRow& row) { return row.leaks; });
    write_column(out_, R"(,"leaked-bytes":)", sites, [](const SiteRow& row) { return row.leaked_bytes; });
    write_column(out_, R"(,"peak-bytes":)", sites, [](const SiteRow& row) { return row.peak_bytes; });
    write_column(out_, R"(,"temporaries":)", sites, [](const SiteRow& row) { return row.temporaries; });
    write_column(out_, R"(,"runtime":)", sites, [](const SiteRow& row) { return int{row.runtime}; });
    write_column(out_, R"(,"sizes":)", sites, [](const SiteRow& row) { return SizeList{row}; });
    out_ << "}";
  }

  void write_heap() {
    out_ << ",\n\"heap\":";
    if (!capture_.has(format::kHeapRecorded)) {
      out_ << "null";
      return;
    }
    const format::ProcessHeap& heap = capture_.header.heap;
    // What threads held back from the process's count can make the end the true peak.
    const bool peaks_at_end = shared_.live_bytes > heap.peak_bytes;
    out_ << R"({"frees":)" << bounded(thread_.record.frees) << R"(,"unknown-frees":)"
         << Figure{capture_.has(format::kForked) ? kNotMeasured : bounded(thread_.record.unknown_frees)}
         << R"(,"peak-bytes":)" << std::clamp(heap.peak_bytes, shared_.live_bytes, kMaxFigure) << R"(,"peak-time":)"
         << at(peaks_at_end ? capture_.end : std::max(heap.peak_time, capture_.header.start))
         << R"(,"peak-error-bytes":)" << (heap.most_threads > 1 ? heap.most_threads * format::kHeapBatchBytes : 0);
    if (is_first()) write_curve();
    write_frames();
    write_sites();
    out_ << "}";
  }

  const Shared& shared_;
  const Image& image_;
  const Capture& capture_;
  const CapturedThread& thread_;
  ReportFile& out_;
  FunctionTable functions_;
  const CallTotals totals_;
  const size_t timed_functions_;
  const ThreadTimeline timeline_;
  const HeapTables heap_;
};

}  // namespace

std::string image_id_json(const std::string& image_id) { return R"("image-id":)" + json_string(image_id); }

void write_reports(const Image& image, const std::vector<std::string>& notes, const std::filesystem::path& folder,
                   Log& log) {
  const Capture& capture = image.capture;
  Shared shared{image, process_json(capture, notes)};
  std::vector<std::string> names;
  std::unordered_map<uint32_t, int> uses_of_id;
  size_t work = 0;
  for (const CapturedThread& thread : capture.threads) {
    const int use = ++uses_of_id[thread.record.tid];
    names.push_back(fmt::format("{}{}.{}{}", capture.image_id, use > 1 ? fmt::format("-{}", use) : "",
                                thread.record.tid, kReportSuffix));
    work += kWorkOfAFile + thread.nodes.size() + 2 * thread.events.size();
    for (const CapturedSite& site : thread.sites) shared.live_bytes = add_figures(shared.live_bytes, site.leaked_bytes);
  }
  std::atomic<size_t> done = 0;
  shared.advance = [&](size_t more) { log.show_progress("writing reports", double(done += more) / double(work)); };
  SharedWork(names.size(), names.size() > 1 && work >= kWorkWorthAThread, [&](size_t index) {
    ReportFile out(folder / names[index]);
    ReportWriter(shared, capture.threads[index], out).write();
    out.commit(image_id_json(capture.image_id));
  }).finish();
}

}  // namespace hperf
