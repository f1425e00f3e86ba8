#include <algorithm>
#include <cmath>

#include "collector/analysis/overview.h"
#include "collector/exports/exports.h"
#include "collector/exports/pprof_file.h"
#include "collector/model/cpu.h"

namespace hperf::exports {
namespace {

// Samples and waits know their lines. All else is known by path alone, and stands at its functions' definitions.
void add_thread_samples(const Export& what, const std::vector<Metric>& metrics, const Thread& thread, PprofFile& file) {
  const Profile& profile = what.profile;
  std::vector<PprofLabel> labels = {{"thread", analysis::thread_title(profile, thread)},
                                    {"process", analysis::process_title(profile.processes[thread.process])}};
  std::vector<int64_t> values(metrics.size());
  std::vector<uint64_t> stack;
  const auto weigh = [&](auto value_of) {
    std::ranges::transform(metrics, values.begin(), value_of);
    stack.clear();
    return std::ranges::any_of(values, [](int64_t value) { return value != 0; });
  };
  const CallTree tree = what.limited(thread.tree);
  for (Index node = 0; node < std::ssize(tree.nodes); ++node) {
    if (!weigh([&](const Metric& metric) { return metric.stack_cost == nullptr ? metric.of(tree, node) : 0; }))
      continue;
    for (Index at = node; at != kNone; at = tree.nodes[at].parent)
      stack.push_back(file.location(tree.nodes[at].function, profile.functions[tree.nodes[at].function].line));
    file.add_sample(stack, values, labels);
  }
  for (const StackShare& share : thread.stack_shares) {
    if (!weigh([&](const Metric& metric) { return metric.stack_cost != nullptr ? share.costs.*metric.stack_cost : 0; }))
      continue;
    const Wait* wait = share.wait != kNone ? &profile.waits[share.wait] : nullptr;
    labels.resize(2);
    if (wait != nullptr) labels.insert(labels.end(), {{"wait", wait_kind_name(wait->kind)}, {"object", wait->object}});
    for (const auto [function, line] :
         wait != nullptr ? what.limited_path(*wait) : what.limited_path(profile.samples[share.sample]))
      stack.push_back(file.location(function, line));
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
    header.sample_types.push_back({metric.key, unit_word(metric.unit, "count")});
    if (metric.key == what.metric.key) header.default_type = metric.key;
  }
  if (is_sampled(profile)) {
    header.period_type = {"cpu", unit_word(Unit::kNanoseconds, "count")};
    header.period = std::llround(sample_period_ns(profile));
  }
  PprofFile file(profile, header, [&](std::string_view bytes) { out.write(bytes); });
  for (const Thread& thread : profile.threads) add_thread_samples(what, metrics, thread, file);
  file.finish();
}

}  // namespace hperf::exports
