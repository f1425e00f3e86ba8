#include "collector/analysis/gauge.h"

#include <algorithm>
#include <utility>

#include "collector/analysis/plumbing.h"
#include "collector/support/error.h"

namespace hperf::analysis {
namespace {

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
  for (const Frame& frame : profile.unwound.frames) {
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

Value Gauge::required(const Value& value, const Budget& budget) const {
  if (!value.known()) throw InputError(budget.metric_name() + " was not measured in " + title_);
  return value;
}

Value Gauge::of_run(const Budget& budget) const {
  if (!budget.metric.describes_runs()) throw InputError(budget.metric_name() + " needs a function or scope");
  return required(Metric(budget.metric, whole_).of(whole_run(whole_)), budget);
}

Value Gauge::of_functions(const std::vector<Index>& functions, const Budget& budget) const {
  const Metric metric(budget.metric, whole_);
  if (!metric.describes_functions())
    throw InputError(budget.metric_name() + " is a figure of the whole run; for a function use total");
  if (!metric.available()) return required({}, budget);
  Function sum;
  if (functions.empty() && metric.source != Source::kHeap)
    return required(overall_costs(whole_).calls == 0 ? Value() : Value::exact(0), budget);
  if (!functions.empty()) sum = sum_of(any_plumbing(whole_, functions) ? whole_ : folded_, functions);
  if (const std::optional<Heap>& heap = whole_.heap; heap && metric.source == Source::kHeap) {
    static_cast<HeapCosts&>(sum.costs) =
        heap_costs(whole_, *heap, sites_of(whole_, *heap, functions, budget.with_callees));
  }
  // A limit applies to the figure itself, even to one that is too short to trust.
  const Value value = required(metric.of(sum), budget);
  return Value::measured(value.amount, metric.is_estimate(sum.costs));
}

}  // namespace hperf::analysis
