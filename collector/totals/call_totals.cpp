#include "collector/totals/call_totals.h"

#include <algorithm>
#include <tuple>

#include "collector/model/cpu.h"
#include "collector/totals/cpu_totals.h"
#include "collector/totals/node_times.h"

namespace hperf::totals {
namespace {

// Gives the rows, with their calls but no times.
CallTotals merge_nodes(const NamedImage& image, const capture::CapturedThread& thread, FunctionTable& functions) {
  CallTotals totals;
  KeyIndex paths;
  paths.reserve(thread.nodes.size() + 1);
  const auto row_for = [&](Index parent, symbols::FunctionId id) {
    const auto function = Index(functions.add(id));
    const auto row = Index(paths.add(KeyIndex::pair(parent, function)));
    if (row == std::ssize(totals.rows)) totals.rows.push_back({parent, function});
    return row;
  };
  totals.rows.reserve(thread.nodes.size() + 1);
  totals.row_of_node.reserve(thread.nodes.size());
  for (const capture::CapturedNode& node : thread.nodes) {
    Index row = node.parent == kNoIndex ? kNone : totals.row_of_node[node.parent];
    if (!capture::has_flag(node, format::kExcluded)) {
      if (capture::has_flag(node, format::kFlat)) {
        const uint32_t caller = node.extra != kNoIndex ? thread.extras[node.extra].flat_caller : kNoIndex;
        totals.marker_row = row_for(kNone, image.function_of(Marker::kPathsNotKept));
        row = row_for(totals.marker_row, caller != kNoIndex ? image.function_of(thread.callees[caller])
                                                            : image.function_of(Marker::kUnknownCaller));
      }
      row = row_for(row, image.function_of(thread.callees[node.callee]));
      auto& [corrected, raw] = totals.rows[row].costs;
      corrected.calls = raw.calls = capture::add_figures(raw.calls, int64_t(node.calls));
      totals.calls = capture::add_figures(totals.calls, int64_t(node.calls));
    }
    totals.row_of_node.push_back(row);
  }
  return totals;
}

class Totaller {
 public:
  Totaller(const NamedImage& image, const capture::CapturedThread& thread, double agent_cpu_ns,
           FunctionTable& functions)
      : image_(image),
        header_(image.capture.header),
        time_(image.capture.time),
        thread_(thread),
        functions_(functions),
        totals_(merge_nodes(image, thread, functions)),
        times_(header_.calibration, thread,
               {agent_cpu_ns / time_.ns_per_tick(), share_on_cpu(times_of(image.capture, thread))}),
        inside_(capture::overhead_ticks(header_.calibration.inside)) {}

  CallTotals run() && {
    add_times();
    add_latency();
    find_open_frames();
    for (uint32_t counter = 0; counter < header_.counter_count; ++counter) add_counter(counter);
    if (header_.has_cpu_time != 0) add_cpu_time();
    return std::move(totals_);
  }

 private:
  LargeVector<Row>& rows() { return totals_.rows; }
  Index row_of(uint32_t node) const { return node == kNoIndex ? kNone : totals_.row_of_node[node]; }
  bool is_kept(uint32_t node) const { return times_.owner(node) == node; }

  void add_folded_time(uint32_t node) {
    const format::NodeExtra& extra = times_.extra(node);
    const double change =
        double(extra.total_change) +
        double(extra.suspended_since != 0 ? capture::excess(thread_.recording_until, extra.suspended_since) : 0);
    if (change != 0 || capture::has_flag(thread_.nodes[node], format::kFolded))
      totals_.in_recursion[row_of(node)] = true;
    const auto add = [&](int64_t& sum, double ticks) {
      sum = std::clamp(sum + time_.ns(ticks) - time_.ns(-ticks), -capture::kMaxFigure, capture::kMaxFigure);
    };
    add(rows()[row_of(node)].folded_ns.raw, change);
    add(rows()[row_of(node)].folded_ns.corrected,
        change - capture::overhead_ticks(extra.total_overhead_change) * times_.overhead_scale());
  }

  // Overhead is taken from a row's sum, not from each node, so that the floor at zero adds as little as it can.
  void add_times() {
    totals_.estimated.resize(rows().size());
    totals_.in_recursion.resize(rows().size());
    LargeVector<double> own_time(rows().size());
    for (uint32_t index = 0; index < thread_.nodes.size(); ++index) {
      if (!is_kept(index)) continue;
      const capture::CapturedNode& node = thread_.nodes[index];
      const format::NodeExtra& extra = times_.extra(index);
      Row& row = rows()[row_of(index)];
      row.costs.raw.self_ns = capture::add_figures(row.costs.raw.self_ns, time_.ns(times_.self(index)));
      own_time[row_of(index)] += times_.self(index) - times_[index].overhead;
      const bool flat = capture::has_flag(node, format::kFlat);
      const double elsewhere = flat ? times_[index].total : times_.spilled(index);
      const double overhead = capture::overhead_ticks(flat ? extra.flat_total_overhead : extra.spilled_overhead);
      row.costs.raw.total_ns = capture::add_figures(row.costs.raw.total_ns, time_.ns(elsewhere));
      row.costs.corrected.total_ns = capture::add_figures(row.costs.corrected.total_ns, time_.ns(elsewhere - overhead));
      if (times_.timed_calls(index) < node.calls) totals_.estimated[row_of(index)] = true;
      row.hooks_ns = capture::add_figures(row.hooks_ns, time_.ns(times_[index].hooks));
      add_folded_time(index);
    }
    for (size_t index = rows().size(); index-- > 0;) {
      Row& row = rows()[index];
      row.costs.corrected.self_ns = std::min(time_.ns(own_time[index]), row.costs.raw.self_ns);
      totals_.overhead_ns =
          capture::add_figures(totals_.overhead_ns, row.costs.raw.self_ns - row.costs.corrected.self_ns);
      row.hooks_ns = std::min(row.hooks_ns, row.costs.raw.self_ns - row.costs.corrected.self_ns);
      totals_.hooks_ns = capture::add_figures(totals_.hooks_ns, row.hooks_ns);
      for (const bool raw : {true, false}) {
        CallCosts& costs = row.costs.choose(raw);
        if (!totals_.is_flat(index)) costs.total_ns = capture::add_figures(costs.total_ns, costs.self_ns);
        // The caller of flat rows has its time where its own calls are.
        int64_t& folded_ns = row.folded_ns.choose(raw);
        folded_ns = totals_.is_flat_caller(Index(index)) ? -costs.total_ns : std::max(folded_ns, -costs.total_ns);
        if (!raw) folded_ns = std::min(folded_ns, row.costs.raw.total_ns + row.folded_ns.raw - costs.total_ns);
        if (row.parent == kNone) continue;
        // Flat totals overlap where one such function calls another. Their self times do not.
        int64_t& parent_total_ns = rows()[row.parent].costs.choose(raw).total_ns;
        parent_total_ns =
            capture::add_figures(parent_total_ns, totals_.is_flat(index) ? costs.self_ns : costs.total_ns);
      }
    }
  }

  FunctionBucket latency_row(Index function, uint32_t bucket, double mean_overhead, int64_t calls) const {
    const double middle =
        (double(format::latency_bucket_start(bucket)) + double(format::latency_bucket_start(bucket + 1) - 1)) / 2;
    return {function, time_.ns(middle), time_.ns(middle - std::max(0.0, mean_overhead)), calls};
  }

  void add_latency() {
    std::vector<FunctionBucket> all;
    for (const auto& [callee, bucket, sums] : thread_.latency) {
      const auto function = Index(functions_.find(image_.function_of(thread_.callees[callee])));
      const double overhead = capture::overhead_ticks(sums.overhead) / double(sums.calls) + inside_;
      if (function != kNone) all.push_back(latency_row(function, bucket, overhead, capture::bounded(sums.calls)));
    }
    std::stable_sort(all.begin(), all.end(), [](const FunctionBucket& a, const FunctionBucket& b) {
      return std::tie(a.function, a.raw_ns) < std::tie(b.function, b.raw_ns);
    });
    for (const FunctionBucket& row : all) {
      FunctionBucket* last = totals_.latency.empty() ? nullptr : &totals_.latency.back();
      if (last == nullptr || last->function != row.function || last->raw_ns != row.raw_ns) {
        totals_.latency.push_back(row);
        continue;
      }
      const double weight = double(row.calls) / (double(row.calls) + double(last->calls));
      last->ns = std::min(row.raw_ns, capture::to_figure(double(last->ns) + weight * double(row.ns - last->ns)));
      last->calls = capture::add_figures(last->calls, row.calls);
    }
  }

  void push_frame(const capture::OpenCall& call) {
    const capture::CapturedNode& node = thread_.nodes[call.node];
    const Row& row = rows()[row_of(call.node)];
    OpenFrame frame{row.function, call.start, capture::has_flag(node, format::kOpenInherited)};
    if (node.total == 0 && !capture::has_flag(node, format::kFlat) && !capture::has_flag(node, format::kPartlyTimed)) {
      frame.ticks_in_callees = times_[call.node].children + times_.spilled(call.node);
      if (row.costs.raw.calls <= 1)
        frame.overhead_ns = std::max<int64_t>(0, row.costs.raw.total_ns - row.costs.corrected.total_ns);
    } else if (times_[call.node].children + times_.spilled(call.node) == 0 && !capture::has_flag(node, format::kFlat)) {
      frame.ticks_in_callees = 0;
    }
    totals_.open.push_back(frame);
    innermost_row_ = row_of(call.node);
  }

  // In a running process several siblings can be seen open; the latest is the one to follow.
  void find_open_frames() {
    std::unordered_map<uint32_t, const capture::OpenCall*> open_child;
    std::vector<const capture::OpenCall*> flat_calls;
    for (const capture::OpenCall& call : thread_.open) {
      if (!is_kept(call.node)) continue;
      if (capture::has_flag(thread_.nodes[call.node], format::kFlat)) {
        flat_calls.push_back(&call);
        continue;
      }
      const capture::OpenCall*& latest = open_child[times_.caller(call.node)];
      if (latest == nullptr || latest->start < call.start) latest = &call;
    }
    for (auto next = open_child.find(kNoIndex); next != open_child.end(); next = open_child.find(next->second->node)) {
      push_frame(*next->second);
    }
    std::sort(flat_calls.begin(), flat_calls.end(), [](const auto* a, const auto* b) { return a->start < b->start; });
    for (const capture::OpenCall* call : flat_calls) push_frame(*call);
    format::Ticks known_open_at = thread_.end;
    for (auto frame = totals_.open.rbegin(); frame != totals_.open.rend(); ++frame) {
      if (frame->start == format::kOpenUntimed) frame->start = known_open_at;
      known_open_at = frame->start;
    }
  }

  void add_counter(uint32_t counter) {
    const double inside = capture::overhead_ticks(header_.calibration.counter_inside[counter]);
    const double outside = capture::overhead_ticks(header_.calibration.counter_outside[counter]);
    CounterColumn column{std::vector<int64_t>(rows().size()), std::vector<int64_t>(rows().size())};
    std::vector<double> overhead(rows().size());
    for (uint32_t node = 0; node < thread_.nodes.size(); ++node) {
      const Index row = row_of(node);
      if (row == kNone) continue;
      column.raw[row] = capture::add_figures(column.raw[row], capture::bounded(times_.extra(node).counters[counter]));
      overhead[row_of(times_.goes_on_in(node))] += inside * double(times_.timed_calls(node));
      if (times_.caller(node) == kNoIndex) continue;
      overhead[row_of(times_.caller(node))] += outside * double(times_.timed_calls(node));
    }
    for (size_t row = 0; row < rows().size(); ++row) {
      column.corrected[row] = std::max<int64_t>(0, column.raw[row] - capture::to_figure(overhead[row]));
    }
    totals_.counters.push_back(std::move(column));
  }

  // The agent learns of a wait only when the thread next calls a hook.
  int64_t unaccounted_waiting_ns() const {
    const format::Thread& record = thread_.record;
    if (record.end != 0) return 0;
    const int64_t tail_ns = time_.ns(double(capture::excess(thread_.end, std::max(record.cpu_synced, thread_.start))));
    return std::max<int64_t>(
        0, tail_ns - capture::bounded(capture::excess(thread_.cpu_ns.value_or(0), record.cpu_synced_ns)));
  }

  void add_cpu_time() {
    std::vector<int64_t> waiting(rows().size());
    std::vector<int64_t> in_pauses(rows().size());  // taken out of the corrected time already
    if (innermost_row_ != kNone) waiting[innermost_row_] = unaccounted_waiting_ns();
    for (uint32_t node = 0; node < thread_.nodes.size(); ++node) {
      const Index row = row_of(node);
      if (row == kNone) continue;
      waiting[row] = capture::add_figures(waiting[row], time_.ns(double(times_.extra(node).waiting)));
      in_pauses[row] = capture::add_figures(in_pauses[row], time_.ns(double(times_.extra(node).waiting_in_agent)));
    }
    CounterColumn& column = totals_.counters.emplace_back();
    for (size_t row = 0; row < rows().size(); ++row) {
      column.raw.push_back(std::max<int64_t>(0, rows()[row].costs.raw.self_ns - waiting[row]));
      column.corrected.push_back(
          std::clamp<int64_t>(rows()[row].costs.corrected.self_ns - std::max<int64_t>(0, waiting[row] - in_pauses[row]),
                              0, column.raw.back()));
    }
  }

  const NamedImage& image_;
  const format::Header& header_;
  const capture::TimeBase& time_;
  const capture::CapturedThread& thread_;
  FunctionTable& functions_;
  CallTotals totals_;
  const NodeTimes times_;
  const double inside_;
  Index innermost_row_ = kNone;
};

}  // namespace

CallTotals total_calls(const NamedImage& image, size_t which, FunctionTable& functions) {
  return Totaller(image, image.capture.threads[which], least_agent_cpu_ns(image, which), functions).run();
}

}  // namespace hperf::totals
