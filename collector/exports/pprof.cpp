#include <algorithm>

#include "collector/analysis/overview.h"
#include "collector/exports/exports.h"
#include "collector/exports/pprof_file.h"

namespace hperf::exports {
namespace {

const char* pprof_unit(Unit unit) {
  switch (unit) {
    case Unit::kCount:
    case Unit::kRatio:
    case Unit::kShare: break;
    case Unit::kNanoseconds: return "nanoseconds";
    case Unit::kBytes: return "bytes";
  }
  return "count";
}

void add_thread_samples(const Export& what, const std::vector<Metric>& metrics, const Thread& thread, PprofFile& file) {
  const Profile& profile = what.profile;
  const CallTree tree = what.limited(thread.tree);
  const PprofLabel labels[] = {{"thread", analysis::thread_title(profile, thread)},
                               {"process", analysis::process_title(profile.processes[thread.process])}};
  for (Index node = 0; node < std::ssize(tree.nodes); ++node) {
    std::vector<int64_t> values;
    values.reserve(metrics.size());
    for (const Metric& metric : metrics) values.push_back(metric.of(tree, node));
    if (std::ranges::all_of(values, [](int64_t value) { return value == 0; })) continue;
    std::vector<uint64_t> stack;
    for (Index at = node; at != kNone; at = tree.nodes[at].parent)
      stack.push_back(file.location(tree.nodes[at].function, profile.functions[tree.nodes[at].function].line));
    file.add_sample(stack, values, labels);
  }
}

}  // namespace

void write_pprof(const Export& what, OutputFile& out) {
  const Profile& profile = what.profile;
  const std::vector<Metric> metrics = measured_path_metrics(profile);
  PprofHeader header{
      .default_type = metrics[0].key, .time_ns = profile.start_ns, .duration_ns = profile.end_ns - profile.start_ns};
  for (const Metric& metric : metrics) {
    header.sample_types.push_back({metric.key, pprof_unit(metric.unit)});
    if (metric.key == what.metric.key) header.default_type = metric.key;
  }
  PprofFile file(profile, header, [&](std::string_view bytes) { out.write(bytes); });
  for (const Thread& thread : profile.threads) add_thread_samples(what, metrics, thread, file);
  file.finish();
}

}  // namespace hperf::exports
