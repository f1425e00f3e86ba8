#include "collector/page/data.h"
#include "collector/page/page.h"

namespace hperf {
namespace {

Json change_data(const Change& change) {
  return {{"before", or_null(change.before)},
          {"after", or_null(change.after)},
          {"noise", or_null(change.noise)},
          {"verdict", verdict_name(change.verdict)}};
}

Json changes_data(const Changes& changes) {
  return {{"calls", change_data(changes.calls)},
          {"allocs", change_data(changes.allocs)},
          {"alloc-bytes", change_data(changes.alloc_bytes)},
          {"leaked-bytes", change_data(changes.leaked_bytes)},
          {"peak-bytes", change_data(changes.peak_bytes)},
          {"total-ns", change_data(changes.total_ns)},
          {"self-ns", change_data(changes.self_ns)}};
}

Json function_data(const FunctionDiff& diff) {
  Json data = name_data(diff.function, display_name(diff.function));
  data.update({{"inBefore", diff.in_before},
               {"inAfter", diff.in_after},
               {"changes", changes_data(diff.changes)},
               {"ranksBefore", diff.ranks_before ? spread_data(*diff.ranks_before) : Json()},
               {"ranksAfter", diff.ranks_after ? spread_data(*diff.ranks_after) : Json()}});
  return data;
}

}  // namespace

std::string diff_page(const Diff& diff, const std::string& before_title, const std::string& after_title) {
  // Every metric but counters. The page learns from `overall` which were measured.
  const std::vector<Metric> metrics = metrics_of({.heap = Heap()});
  return render_document({{"kind", "diff"},
                          {"before", {{"title", before_title}, {"runs", diff.before_runs}}},
                          {"after", {{"title", after_title}, {"runs", diff.after_runs}}},
                          {"wall", change_data(diff.wall_ns)},
                          {"overall", changes_data(diff.overall)},
                          {"functions", column(diff.functions, function_data)},
                          {"tree",
                           {{"parent", column(diff.after_tree.nodes, &Node::parent)},
                            {"fn", column(diff.after_tree.nodes, &Node::function)},
                            {"before", metric_columns(diff.before_tree, metrics)},
                            {"after", metric_columns(diff.after_tree, metrics)}}}});
}

}  // namespace hperf
