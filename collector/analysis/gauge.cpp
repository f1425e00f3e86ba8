#include "collector/analysis/gauge.h"

#include <algorithm>
#include <utility>

#include "collector/analysis/metrics.h"
#include "collector/analysis/plumbing.h"
#include "collector/support/error.h"

namespace hperf {
namespace {

// "allocs" for "total-allocs".
std::string own_metric(const std::string& metric) {
  return metric.starts_with("total-") ? metric.substr(metric.find('-') + 1) : metric;
}

bool any_plumbing(const Profile& profile, const std::vector<Index>& functions) {
  return std::any_of(functions.begin(), functions.end(), [&](Index at) { return is_plumbing(profile.functions[at]); });
}

// For each site, whether the functions made its allocations. One that was not timed is found in the unwound frames.
std::vector<bool> sites_of(const Profile& profile, const Heap& heap, const std::vector<Index>& functions,
                           bool with_callees) {
  const std::vector<bool> member = mask_of(profile, functions);
  const bool folds = !any_plumbing(profile, functions);
  const auto counts_for_caller = [&](Index function) {
    return with_callees || (folds && is_plumbing(profile.functions[function]));
  };
  std::vector<bool> nodes, frames, sites;
  for (const Node& node : profile.tree.nodes)
    nodes.push_back(member[node.function] ||
                    (node.parent != kNone && nodes[node.parent] && counts_for_caller(node.function)));
  for (const Frame& frame : heap.frames) {
    frames.push_back((member[frame.function] && !profile.functions[frame.function].timed()) ||
                     (frame.parent != kNone && frames[frame.parent] && counts_for_caller(frame.function)));
  }
  for (const Site& site : heap.sites) sites.push_back(nodes[site.node] || (site.frame != kNone && frames[site.frame]));
  return sites;
}

// The peak is their share of one process's peak, in the process where that is largest.
HeapCosts heap_costs(const Profile& profile, const Heap& heap, const std::vector<bool>& sites) {
  HeapCosts sum;
  for (size_t site = 0; site < sites.size(); ++site) {
    if (sites[site]) sum += heap.sites[site].costs;
  }
  std::vector<int64_t> peaks(profile.processes.size());
  for (const PeakShare& share : heap.peak_shares) peaks[share.process] += sites[share.site] ? share.bytes : 0;
  sum.peak_bytes = *std::max_element(peaks.begin(), peaks.end());
  return sum;
}

}  // namespace

Gauge::Gauge(const Profile& profile, std::string title) : whole_(profile), folded_(profile), title_(std::move(title)) {
  hide_plumbing(folded_);
}

int64_t Gauge::required(std::optional<int64_t> value, const std::string& metric) const {
  if (!value) throw InputError(metric + " was not measured in " + title_);
  return *value;
}

int64_t Gauge::of_run(const std::string& metric) const {
  if (metric == "wall") return whole_.end_ns - whole_.start_ns;
  if (metric == "max" || metric == "p50" || metric == "p90" || metric == "p99")
    throw InputError(metric + " needs a function or scope");
  Function run{.costs = overall_costs(whole_)};
  if (run.costs.calls == 0) run.kind = FunctionKind::kUnwound;
  if (whole_.heap) run.costs.heap = whole_.heap->totals;
  return required(require_figure(whole_, own_metric(metric)).of(run), metric);
}

int64_t Gauge::of_functions(const std::vector<Index>& functions, const std::string& metric) const {
  if (metric == "wall") throw InputError("wall is a figure of the whole run; for a function use total");
  const Figure figure = require_figure(whole_, own_metric(metric));
  if (is_heap_figure(figure.key)) {
    if (!whole_.heap) return required(std::nullopt, metric);
    const std::vector<bool> sites = sites_of(whole_, *whole_.heap, functions, metric != figure.key);
    return required(figure.of({.costs = {.heap = heap_costs(whole_, *whole_.heap, sites)}}), metric);
  }
  if (functions.empty())
    return required(overall_costs(whole_).calls == 0 ? std::nullopt : std::optional<int64_t>(0), metric);
  return required(figure.of(sum_of(any_plumbing(whole_, functions) ? whole_ : folded_, functions)), metric);
}

}  // namespace hperf
