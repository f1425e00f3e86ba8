#include "collector/collect/call_extremes.h"

#include <algorithm>

namespace hperf {
namespace {

void widen(Extremes& extremes, int64_t shortest_ns, int64_t longest_ns) {
  extremes.min_ns = extremes.min_ns == kNotMeasured ? shortest_ns : std::min(extremes.min_ns, shortest_ns);
  extremes.max_ns = std::max(extremes.max_ns, longest_ns);
}

// An open call's own overhead is not recorded, so it takes its share of its row's.
void add_open_call(RowExtremes& extremes, const TreeRow& row, int64_t raw_ns) {
  const double share = row.raw.total_ns > 0 ? double(row.corrected.total_ns) / double(row.raw.total_ns) : 1;
  const int64_t ns = to_figure(double(raw_ns) * share);
  const bool only_call = extremes.raw.min_ns == kNotMeasured;
  widen(extremes.raw, only_call ? raw_ns : kMaxFigure, raw_ns);
  widen(extremes.corrected, only_call ? ns : kMaxFigure, ns);
}

// Totals are corrected by sums and extremes call by call, so the two can be a little at odds.
void reconcile(RowExtremes& both, const TreeRow& row, bool flat) {
  if (both.raw.min_ns == kNotMeasured) return;
  const int64_t rounding_ns = 2 + row.raw.total_ns / 1000;
  const bool one_call = !flat && row.calls == 1 && row.raw.total_ns - both.raw.max_ns <= rounding_ns;
  const auto bound = [&](Extremes& extremes, int64_t total_ns) {
    if (one_call) extremes = {total_ns, total_ns};
    extremes.max_ns = std::max(extremes.max_ns, extremes.min_ns);
    if (!flat) extremes.max_ns = std::min(extremes.max_ns, total_ns);
    extremes.min_ns = std::min(extremes.min_ns, extremes.max_ns);
  };
  bound(both.raw, row.raw.total_ns);
  bound(both.corrected, row.corrected.total_ns);
}

}  // namespace

LargeVector<RowExtremes> find_extremes(const Capture& capture, const CapturedThread& thread, const CallTotals& totals) {
  const TimeBase& time = capture.time;
  const double inside = overhead_ticks(capture.header.calibration.inside);
  LargeVector<RowExtremes> extremes(totals.rows.size());
  for (uint32_t index = 0; index < thread.nodes.size(); ++index) {
    const CapturedNode& node = thread.nodes[index];
    if (has_flag(node, format::kExcluded) || node.min == UINT64_MAX) continue;
    RowExtremes& row = extremes[totals.row_of_node[index]];
    widen(row.raw, time.ns(double(node.min)), time.ns(double(node.max)));
    widen(row.corrected, time.ns(double(node.min) - node.min_overhead - inside),
          time.ns(double(node.max) - node.max_overhead - inside));
  }
  for (const OpenCall& call : thread.open) {
    const CapturedNode& node = thread.nodes[call.node];
    if (has_flag(node, format::kExcluded) || has_flag(node, format::kOpenInherited)) continue;
    if (call.start == format::kOpenUntimed) continue;
    const uint32_t row = totals.row_of_node[call.node];
    add_open_call(extremes[row], totals.rows[row], time.ns(thread.elapsed(call)));
  }
  for (size_t row = 0; row < extremes.size(); ++row) reconcile(extremes[row], totals.rows[row], totals.is_flat(row));
  return extremes;
}

}  // namespace hperf
