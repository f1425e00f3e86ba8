#include "collector/totals/call_extremes.h"

#include <algorithm>

namespace hperf::totals {
namespace {

// An open call's own overhead is not recorded, so it takes its share of its row's.
void add_open_call(CorrectedAndRaw<Extremes>& extremes, const Row& row, int64_t raw_ns) {
  const double share =
      row.costs.raw.total_ns > 0 ? double(row.costs.corrected.total_ns) / double(row.costs.raw.total_ns) : 1;
  const int64_t ns = capture::to_figure(double(raw_ns) * share);
  const bool only_call = extremes.raw.min_ns == kNotMeasured;
  extremes.raw.widen(only_call ? raw_ns : capture::kMaxFigure, raw_ns);
  extremes.corrected.widen(only_call ? ns : capture::kMaxFigure, ns);
}

// Totals are corrected by sums and extremes call by call, so the two can be a little at odds.
void reconcile(CorrectedAndRaw<Extremes>& both, const Row& row, bool flat) {
  if (both.raw.min_ns == kNotMeasured) return;
  const int64_t rounding_ns = 2 + row.costs.raw.total_ns / 1000;
  const bool one_call = !flat && row.costs.raw.calls == 1 && row.costs.raw.total_ns - both.raw.max_ns <= rounding_ns;
  const auto bound = [&](Extremes& extremes, int64_t total_ns) {
    if (one_call) extremes = {total_ns, total_ns};
    extremes.max_ns = std::max(extremes.max_ns, extremes.min_ns);
    if (!flat) extremes.max_ns = std::min(extremes.max_ns, total_ns);
    extremes.min_ns = std::min(extremes.min_ns, extremes.max_ns);
  };
  bound(both.raw, row.costs.raw.total_ns);
  bound(both.corrected, row.costs.corrected.total_ns);
}

}  // namespace

LargeVector<CorrectedAndRaw<Extremes>> find_extremes(const capture::Capture& capture,
                                                     const capture::CapturedThread& thread, const CallTotals& totals) {
  const capture::TimeBase& time = capture.time;
  const double inside = capture::overhead_ticks(capture.header.calibration.inside);
  LargeVector<CorrectedAndRaw<Extremes>> extremes(totals.rows.size());
  for (uint32_t index = 0; index < thread.nodes.size(); ++index) {
    const capture::CapturedNode& node = thread.nodes[index];
    if (capture::has_flag(node, format::kExcluded) || node.min == UINT64_MAX) continue;
    CorrectedAndRaw<Extremes>& row = extremes[totals.row_of_node[index]];
    row.raw.widen(time.ns(double(node.min)), time.ns(double(node.max)));
    row.corrected.widen(time.ns(double(node.min) - std::max(0.0, node.min_overhead + inside)),
                        time.ns(double(node.max) - std::max(0.0, node.max_overhead + inside)));
  }
  for (const capture::OpenCall& call : thread.open) {
    const capture::CapturedNode& node = thread.nodes[call.node];
    if (capture::has_flag(node, format::kExcluded) || capture::has_flag(node, format::kOpenInherited)) continue;
    if (call.start == format::kOpenUntimed) continue;
    const Index row = totals.row_of_node[call.node];
    add_open_call(extremes[row], totals.rows[row], time.ns(thread.elapsed(call)));
  }
  for (size_t row = 0; row < extremes.size(); ++row)
    reconcile(extremes[row], totals.rows[row], totals.is_flat(row) || totals.in_recursion[row]);
  return extremes;
}

}  // namespace hperf::totals
