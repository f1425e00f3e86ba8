#include "collector/report/report_writer.h"

#include <algorithm>
#include <utility>

#include "collector/model/metric_table.h"
#include "collector/report/column_writer.h"
#include "collector/report/event_writer.h"
#include "collector/report/process_json.h"
#include "collector/report/time_json.h"
#include "collector/support/folder.h"

namespace hperf::report {
namespace {

constexpr char kReportStart[] = R"({"filetype":"hperf-report",)";

std::string image_id_json(const std::string& image_id) { return R"("image-id":)" + json_string(image_id); }
std::string run_id_json(const std::string& run_id) { return R"("run-id":)" + json_string(run_id); }

std::string_view boolean(bool value) { return value ? "true" : "false"; }

std::optional<int64_t> unless(int64_t missing, int64_t value) {
  return value == missing ? std::nullopt : std::optional(value);
}

class ThreadWriter {
 public:
  ThreadWriter(const ThreadProfile& profile, JsonFile& out) : profile_(profile), out_(out) {}

  // All but the events.
  void write(const std::string& process) {
    const Thread& thread = profile_.thread;
    out_ << kReportStart << R"("version":1,"unique-id":)" << thread.id << ","
         << image_id_json(profile_.process.image_id) << "," << run_id_json(profile_.run_id);
    if (profile_.snapshot) out_ << R"(,"snapshot":true)";
    out_ << R"(,"num-events":)" << thread.events << R"(,"dropped-events":)" << thread.dropped_events;
    out_ << ",\n\"process\":" << process;
    write_thread(thread);
    write_functions();
    write_tree();
    out_ << ",\n\"heap\":";
    if (profile_.heap && profile_.process.heap) {
      write_heap(*profile_.heap, *profile_.process.heap);
    } else {
      out_ << "null";
    }
    write_time_parts(profile_, out_);
    if (!profile_.ticks.empty()) out_ << ",\n\"ticks\":" << ticks_json(profile_.ticks);
  }

 private:
  bool has(const MetricDefinition& metric) const {
    return metric.in_every_report || std::ranges::count(profile_.optional_metrics, metric.key) != 0;
  }

  void write_thread(const Thread& thread) {
    out_ << ",\n\"thread\":{\"name\":" << Quoted{thread.name} << R"(,"main":)" << boolean(thread.main) << R"(,"start":)"
         << WallTime{thread.start_ns} << R"(,"end":)" << WallTime{thread.end_ns} << R"(,"overhead-ns":)"
         << thread.overhead_ns << R"(,"filtered-calls":)" << thread.filtered_calls;
    if (thread.heap_overhead_ns != 0) out_ << R"(,"heap-overhead-ns":)" << thread.heap_overhead_ns;
    if (thread.merged_threads != 0) out_ << R"(,"merged-threads":)" << thread.merged_threads;
    write_column(out_, R"(,"open":)", thread.open);
    out_ << "}";
  }

  void write_functions() {
    write_list(out_ << ",\n\"functions\":", profile_.functions, [&](const Function& function) {
      out_ << "\n{\"name\":" << Quoted{function.name} << R"(,"signature":)" << Quoted{function.signature}
           << R"(,"file":)" << TextOrNull{function.file} << R"(,"line":)" << unless(0, function.line) << R"(,"module":)"
           << TextOrNull{function.module} << R"(,"address":)" << function.address << R"(,"kind":)"
           << Quoted{kind_name(function.kind)} << R"(,"system":)" << boolean(function.system);
      if (function.unhooked) out_ << R"(,"unhooked":true)";
      if (function.allocator_wrapper) out_ << R"(,"filtered-out":true)";
      if (function.timed() && function.kind != FunctionKind::kMarker) {
        write_list(out_ << R"(,"latency":)", function.latency, [&](const LatencyBucket& bucket) {
          out_ << "[" << static_cast<int64_t>(bucket.ns) << "," << bucket.raw_ns << "," << bucket.calls << "]";
        });
      }
      out_ << "}";
    });
  }

  static std::string start_of(std::string_view key, bool raw) {
    return (raw ? ",\n\"raw-" : ",\n\"") + std::string(key) + "\":";
  }

  void write_counters(bool raw) {
    out_ << start_of("counters", raw) << "{";
    for (size_t counter = 0; counter < profile_.counters.size(); ++counter) {
      if (counter != 0) out_ << ",";
      out_ << Quoted{profile_.process.counters[counter].name};
      if (const std::optional<CounterColumn>& column = profile_.counters[counter]) {
        write_column(out_, ":", column->choose(raw));
      } else {
        out_ << ":null";
      }
    }
    out_ << "}";
  }

  void write_tree() {
    write_column(out_, ",\n\"tree\":{\"parent\":", profile_.rows, &Row::parent);
    write_column(out_, ",\n\"function\":", profile_.rows, &Row::function);
    for (const MetricDefinition& metric : metric_table()) {
      if (metric.call_cost == nullptr || !has(metric)) continue;
      for (const bool raw : {false, true}) {
        if (raw && !metric.is_timed()) continue;
        write_column(out_, start_of(metric.key, raw), profile_.rows,
                     [raw, field = metric.call_cost](const Row& row) { return row.costs.choose(raw).*field; });
      }
    }
    for (const auto& extreme : {std::pair("min-ns", &Extremes::min_ns), std::pair("max-ns", &Extremes::max_ns)}) {
      for (const bool raw : {false, true}) {
        write_column(out_, start_of(extreme.first, raw), profile_.extremes,
                     [&](const auto& row) { return unless(kNotMeasured, row.choose(raw).*extreme.second); });
      }
    }
    write_column(out_, start_of("hooks-ns", false), profile_.rows, &Row::hooks_ns);
    if (std::ranges::any_of(profile_.rows, [](const Row& row) { return row.folded_ns.raw != 0; })) {
      for (const bool raw : {false, true}) {
        write_column(out_, start_of("function-total-ns", raw), profile_.rows,
                     [raw](const Row& row) { return row.costs.choose(raw).total_ns + row.folded_ns.choose(raw); });
      }
    }
    if (profile_.process.timing == Timing::kFast)
      write_column(out_, ",\n\"estimated\":", profile_.estimated, [](bool estimated) { return int{estimated}; });
    write_counters(false);
    write_counters(true);
    out_ << "}";
  }

  void write_curve(const std::vector<HeapSample>& curve) {
    write_column(out_, ",\n\"curve\":{\"offset-ns\":", curve,
                 [&](const HeapSample& sample) { return sample.time_ns - profile_.process.start_ns; });
    write_column(out_, R"(,"live-bytes":)", curve, &HeapSample::live_bytes);
    write_column(out_, R"(,"max-bytes":)", curve, &HeapSample::max_bytes);
    write_column(out_, R"(,"resident-bytes":)", curve, &HeapSample::resident_bytes);
    out_ << "}";
  }

  void write_sites(const std::vector<Site>& sites) {
    write_column(out_, ",\n\"sites\":{\"node\":", sites, &Site::node);
    write_column(out_, R"(,"frame":)", sites, &Site::frame);
    for (const MetricDefinition& metric : metric_table()) {
      if (metric.heap_cost == nullptr || !has(metric)) continue;
      write_column(out_, ",\"" + std::string(metric.key) + "\":", sites,
                   [&](const Site& site) { return site.costs.*metric.heap_cost; });
    }
    if (std::ranges::any_of(sites, [](const Site& site) { return site.costs.mapped_bytes != 0; })) {
      write_column(out_, R"(,"mapped-peak-bytes":)", sites, [](const Site& site) { return site.mapped.peak_bytes; });
      write_column(out_, R"(,"mapped-live-bytes":)", sites, [](const Site& site) { return site.mapped.live_bytes; });
    }
    if (std::ranges::any_of(sites, [](const Site& site) { return site.off_path != kNone; }))
      write_column(out_, R"(,"off-path":)", sites, &Site::off_path);
    write_column(out_, R"(,"runtime":)", sites, [](const Site& site) { return int{site.runtime}; });
    write_list(out_ << R"(,"sizes":)", sites, [&](const Site& site) {
      write_list(out_, site.sizes, [&](const auto& size) { out_ << "[" << size.first << "," << size.second << "]"; });
    });
    out_ << "}";
  }

  void write_steps(const std::vector<Site>& sites) {
    std::vector<size_t> owners;
    std::vector<SiteStep> steps;
    for (size_t at = 0; at < sites.size(); ++at) {
      steps.insert(steps.end(), sites[at].steps.begin(), sites[at].steps.end());
      owners.resize(steps.size(), at);
    }
    if (steps.empty()) return;
    write_column(out_, ",\n\"steps\":{\"site\":", owners, [](size_t site) { return static_cast<int64_t>(site); });
    write_column(out_, R"(,"offset-ns":)", steps,
                 [&](const SiteStep& step) { return std::max<int64_t>(step.start_ns - profile_.process.start_ns, 0); });
    write_column(out_, R"(,"duration-ns":)", steps, [](const SiteStep& step) { return step.end_ns - step.start_ns; });
    write_column(out_, R"(,"allocs":)", steps, &SiteStep::allocs);
    write_column(out_, R"(,"alloc-bytes":)", steps, &SiteStep::alloc_bytes);
    write_column(out_, R"(,"freed-bytes":)", steps,
                 [](const SiteStep& step) { return std::max<int64_t>(step.alloc_bytes - step.growth_bytes, 0); });
    write_column(out_, R"(,"excess-bytes":)", steps, &SiteStep::excess_bytes);
    out_ << "}";
  }

  void write_heap(const ThreadAllocations& own, const ProcessHeap& whole) {
    out_ << R"({"frees":)" << own.frees << R"(,"unknown-frees":)" << own.unknown_frees << R"(,"peak-bytes":)"
         << whole.peak_bytes;
    if (whole.peak_time_ns) out_ << R"(,"peak-time":)" << WallTime{*whole.peak_time_ns};
    out_ << R"(,"peak-error-bytes":)" << whole.peak_error_bytes;
    out_ << R"(,"mapped-peak-bytes":)" << whole.mapped_peak_bytes << R"(,"not-searched":)"
         << TextOrNull{whole.not_searched};
    if (const std::optional<ResidentPeak>& resident = whole.resident) {
      out_ << R"(,"resident":{"peak-bytes":)" << resident->bytes << R"(,"heap-bytes":)" << resident->heap_bytes
           << R"(,"mapped-bytes":)" << resident->mapped_bytes << R"(,"profiler-bytes":)" << resident->profiler_bytes
           << "}";
    }
    if (!whole.curve.empty()) write_curve(whole.curve);
    write_frame_table(out_ << ",\n", profile_.unwound);
    write_sites(own.sites);
    write_steps(own.sites);
    out_ << "}";
  }

  const ThreadProfile& profile_;
  JsonFile& out_;
};

}  // namespace

ReportWriter::ReportWriter(const Process& process) : process_json_(process_json(process)) {}

void ReportWriter::write(const ThreadProfile& profile, const std::filesystem::path& path,
                         const std::function<void(size_t)>& advance) const {
  JsonFile out(path);
  ThreadWriter(profile, out).write(process_json_);
  write_events(profile, out << ",\n\"events\":[\n", advance);
  out << "]}\n";
  out.commit([&] { return is_report_of_image(path, profile.process.image_id); });
}

bool is_report_of_image(const std::filesystem::path& path, const std::string& image_id) {
  const std::string start = start_of_file(path);
  return start.starts_with(kReportStart) && start.find(image_id_json(image_id)) != std::string::npos;
}

bool is_instrumented_report_of_run(const std::filesystem::path& path, const std::string& run_id) {
  const std::string start = start_of_file(path);
  return start.find(run_id_json(run_id)) != std::string::npos &&
         start.find(R"("instrumented":false)") == std::string::npos;
}

}  // namespace hperf::report
