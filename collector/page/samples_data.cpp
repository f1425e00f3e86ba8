// CPU time: the stacks that were sampled, and the lines that they ran.
#include "collector/analysis/hot_lines.h"
#include "collector/model/cpu.h"
#include "collector/page/data.h"

namespace hperf::page {
namespace {

// Others are listed too, but have their text only if it lies in an excerpt of their function.
constexpr size_t kLinesWithSource = 1'000;

}  // namespace

Json samples_data(const Profile& profile, const NodeFinder& nodes) {
  const CpuTotals totals = cpu_totals(profile);
  if (!totals.samples) return {};
  return {{"all", totals.times ? Json(totals.times->running_ns()) : Json()},
          {"own", totals.own_ns()},
          {"period", sample_period_ns(profile)},
          {"node", column(profile.samples, [&](const Sample& sample) { return nodes.of_stack(sample); })},
          {"count", column(profile.samples, &Sample::count)},
          {"cpu", column(profile.samples, &Sample::cpu_ns)}};
}

Json lines_data(const Profile& profile, bool fold, SourceReader& sources) {
  const std::vector<analysis::HotLine> lines = analysis::hot_lines(profile, fold);
  size_t listed = 0;
  return column(lines, [&](const analysis::HotLine& line) {
    if (listed++ < kLinesWithSource && !is_plumbing(profile.functions[line.place.function]))
      sources.want_line(line.place);
    return Json{
        {"place", entry_data(line.place)}, {"cpu", line.cpu_ns}, {"samples", line.samples}, {"stacks", line.stacks}};
  });
}

}  // namespace hperf::page
