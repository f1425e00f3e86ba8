// The heap's curves and sites.
#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "collector/analysis/heap_sites.h"
#include "collector/analysis/selection.h"
#include "collector/page/data.h"

namespace hperf::page {
namespace {

// The page has the costliest so many by each metric that is recorded and listed.
constexpr size_t kSitesPerRanking = 300;
constexpr size_t kStacksPerRanking = 4;
constexpr size_t kPeakSitesPerProcess = 30;
constexpr size_t kMaxCurvePoints = 400'000;
constexpr size_t kMinCurvePoints = 100;

template <typename CostsOf>
std::set<size_t> costliest(size_t size, size_t count, CostsOf costs_of) {
  std::vector<size_t> order(size);
  std::iota(order.begin(), order.end(), 0);
  const auto end = order.begin() + static_cast<ptrdiff_t>(std::min(size, count));
  std::set<size_t> chosen;
  for (const MetricDefinition& metric : metric_table()) {
    const auto figure = metric.heap_cost;
    if (figure == nullptr || metric.listing == Listing::kOnRequest) continue;
    std::partial_sort(order.begin(), end, order.end(),
                      [&](size_t a, size_t b) { return costs_of(a).*figure > costs_of(b).*figure; });
    chosen.insert(order.begin(), end);
  }
  return chosen;
}

Json costs_data(const Profile& profile, const std::vector<Metric>& metrics, const HeapCosts& costs,
                const MappedSizes& mapped) {
  Json data;
  for (const Metric& metric : metrics) {
    if (metric.available()) data[metric.key] = number_data(metric.of(costs), metric.unit);
  }
  if (knows_lost_blocks(profile)) {
    data["reachable-bytes"] = costs.leaked_bytes - costs.lost_bytes;
    data["reachable-blocks"] = costs.leaks - costs.lost_blocks;
  }
  if (knows_mappings(profile)) {
    data["mapped-peak-bytes"] = mapped.peak_bytes;
    data["mapped-live-bytes"] = mapped.live_bytes;
  }
  return data;
}

// For each group, what each process had live in it at that process's own peak.
using PeaksByProcess = std::vector<std::map<Index, int64_t>>;

PeaksByProcess peaks_by_process(const Heap& heap, const std::vector<analysis::SiteGroup>& groups) {
  std::vector<size_t> group_of(heap.sites.size());
  for (size_t at = 0; at < groups.size(); ++at) {
    for (const Index site : groups[at].sites) group_of[site] = at;
  }
  PeaksByProcess peaks(groups.size());
  for (const PeakShare& share : heap.peak_shares) peaks[group_of[share.site]][share.process] += share.bytes;
  return peaks;
}

void add_largest_of_each_process(const PeaksByProcess& peaks, std::set<size_t>& chosen) {
  std::map<Index, std::vector<std::pair<int64_t, size_t>>> by_process;
  for (size_t group = 0; group < peaks.size(); ++group) {
    for (const auto& [process, bytes] : peaks[group]) by_process[process].emplace_back(bytes, group);
  }
  for (auto& [process, groups] : by_process) {
    std::ranges::sort(groups, std::greater());
    analysis::keep_top(groups, kPeakSitesPerProcess);
    for (const auto& [bytes, group] : groups) chosen.insert(group);
  }
}

Json group_data(const Profile& profile, const Heap& heap, const std::vector<Metric>& metrics,
                const analysis::SiteGroup& group, const std::map<Index, int64_t>& peaks) {
  const auto site_at = [&](size_t at) -> const Site& { return heap.sites[group.sites[at]]; };
  const auto site_data = [&](size_t at) {
    Json data = stack_data(profile, site_at(at));
    data["costs"] = costs_data(profile, metrics, site_at(at).costs, site_at(at).mapped);
    return data;
  };
  Json at_peaks = Json::object();
  for (const auto& [process, bytes] : peaks) at_peaks[std::to_string(process)] = bytes;
  const auto stacks = costliest(group.sites.size(), kStacksPerRanking, [&](size_t at) { return site_at(at).costs; });
  return {{"place", entry_data(group.place)},
          {"runtime", group.runtime},
          {"costs", costs_data(profile, metrics, group.costs, group.mapped)},
          {"peaks", std::move(at_peaks)},
          {"sizes", group.sizes},
          {"stackCount", group.sites.size()},
          {"stacks", column(stacks, site_data)}};
}

// Merges neighbours, keeping their largest value.
std::vector<HeapSample> coarsen(const std::vector<HeapSample>& curve, size_t points) {
  const size_t stride = curve.size() / (points + 1) + 1;
  std::vector<HeapSample> coarse;
  for (size_t at = 0; at < curve.size(); ++at) {
    if (at % stride == 0) coarse.emplace_back();
    HeapSample& merged = coarse.back();
    const HeapSample& sample = curve[at];
    merged = {sample.time_ns, sample.live_bytes, std::max(merged.max_bytes, sample.max_bytes),
              sample.resident_bytes ? sample.resident_bytes : merged.resident_bytes};
  }
  return coarse;
}

}  // namespace

Json heap_data(const Profile& profile, SourceReader& sources) {
  if (!profile.heap) return {};
  const Heap& heap = *profile.heap;
  const std::vector<analysis::SiteGroup> groups = analysis::group_sites(profile);
  const std::vector<Metric> metrics = heap_metrics(profile);
  HeapCosts runtime;
  for (const analysis::SiteGroup& group : groups) {
    if (group.runtime) runtime += group.costs;
  }
  std::set<size_t> shown = costliest(groups.size(), kSitesPerRanking, [&](size_t at) { return groups[at].costs; });
  const PeaksByProcess peaks = peaks_by_process(heap, groups);
  add_largest_of_each_process(peaks, shown);
  for (const size_t at : shown) sources.want_line(groups[at].place);
  return {
      {"totals", costs_data(profile, metrics, heap.totals, heap.mapped)},
      {"runtime", costs_data(profile, metrics, runtime, {})},
      {"frees", heap.frees},
      {"unknownFrees", heap.unknown_frees},
      {"peakProcess", heap.peak_process},
      {"sites", column(shown, [&](size_t at) { return group_data(profile, heap, metrics, groups[at], peaks[at]); })},
      {"omittedSites", groups.size() - shown.size()}};
}

Json process_heap_data(const Profile& profile, const Process& process) {
  if (!process.heap) return {};
  const ProcessHeap& heap = *process.heap;
  const auto curve = coarsen(heap.curve, std::max(kMaxCurvePoints / profile.processes.size(), kMinCurvePoints));
  return {{"peakBytes", heap.peak_bytes},
          {"peakError", heap.peak_error_bytes},
          {"notSearched", heap.not_searched},
          {"residentPeak", heap.resident ? Json(heap.resident->bytes) : Json()},
          {"peakTime", heap.peak_time_ns ? Json(*heap.peak_time_ns - profile.start_ns) : Json()},
          {"curve",
           {{"time", column(curve,
                            [&](const HeapSample& sample) {
                              return std::min(sample.time_ns, process.end_ns) - profile.start_ns;
                            })},
            {"live", column(curve, &HeapSample::live_bytes)},
            {"max", column(curve, &HeapSample::max_bytes)},
            {"resident", column(curve, [](const HeapSample& sample) { return or_null(sample.resident_bytes); })}}}};
}

}  // namespace hperf::page
