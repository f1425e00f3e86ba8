// The totals of functions: by path, by thread and by rank.
#include <algorithm>
#include <cmath>

#include "collector/analysis/call_graph.h"
#include "collector/model/cpu.h"
#include "collector/page/data.h"

namespace hperf::page {
namespace {

// Ranks times functions for which the page has each rank's own value.
constexpr size_t kMaxRankValues = 200'000;

// A value that is not exact also has its standing, its bounds, and what the commands order it by.
void add_figures(const Profile& profile, Json& totals) {
  for (const Metric& metric : function_metrics(profile)) {
    Json doubts = Json::object();
    Index index = 0;
    totals["figures"][metric.key] = column(profile.functions, [&](const Function& function) {
      const Value value = metric.of(function);
      if (value.known() && value.standing != Standing::kExact) {
        Json& doubt = doubts[std::to_string(index)] = {{"standing", standing_name(value.standing)}};
        if (value.standing == Standing::kRange || value.standing == Standing::kAtMost) {
          doubt.update({{"low", std::llround(value.low)},
                        {"high", std::llround(value.high)},
                        {"rank", std::llround(metric.rank_of(function).value_or(0))}});
        }
      }
      ++index;
      return number_data(value, metric.unit);
    });
    totals["doubts"][metric.key] = std::move(doubts);
  }
}

// `value_of(metric, node)`
template <typename ValueOf>
Json metric_columns(const CallTree& tree, const std::vector<Metric>& metrics, ValueOf value_of) {
  Json columns;
  for (const Metric& metric : metrics) {
    Index node = 0;
    columns[metric.key] = column(tree.nodes, [&](const Node&) { return value_of(metric, node++); });
  }
  if (std::ranges::any_of(tree.nodes, [](const Node& node) { return node.costs.folded_ns != 0; }))
    columns["folded-ns"] = column(tree.nodes, [](const Node& node) { return node.costs.folded_ns; });
  return columns;
}

Json edges_data(const Profile& profile, const Metric& metric) {
  const std::vector<analysis::CallEdge> edges = analysis::call_edges(profile.tree, {metric});
  return {{"caller", column(edges, &analysis::CallEdge::caller)},
          {"callee", column(edges, &analysis::CallEdge::callee)},
          {"calls", column(edges, &analysis::CallEdge::calls)},
          {"value", column(edges, [](const analysis::CallEdge& edge) {
             return edge.recursive ? Json() : Json(edge.inclusive[0]);
           })}};
}

Json ranks_data(const Profile& profile) {
  if (profile.ranks.size() < 2) return {};
  std::vector<Index> functions;
  for (Index function = 0; function < static_cast<Index>(profile.functions.size()); ++function) {
    const Costs& costs = profile.functions[function].costs;
    if (costs.calls > 0 || costs.self_ns > 0) functions.push_back(function);
  }
  std::stable_sort(functions.begin(), functions.end(), [&](Index a, Index b) {
    return profile.functions[a].costs.total_ns > profile.functions[b].costs.total_ns;
  });
  size_t values = 0;
  const auto row = [&](Index function) {
    Json data = {{"fn", function}, {"values", nullptr}};
    values += profile.ranks.size();
    for (const MetricDefinition& metric : metric_table()) {
      if (metric.call_cost == nullptr || profile.unrecorded.contains(metric.key)) continue;
      data["spreads"][metric.key] = spread_data(analysis::rank_spread(profile, function, metric.call_cost));
      if (values > kMaxRankValues) continue;
      data["values"][metric.key] =
          column(profile.ranks, [&](const Rank& rank) { return rank.functions[function].*metric.call_cost; });
    }
    return data;
  };
  const auto identity = [](const Rank& rank) { return Json{{"number", rank.number}, {"host", rank.host}}; };
  const std::optional<analysis::Imbalance> worst = analysis::worst_imbalance(profile);
  return {{"list", column(profile.ranks, identity)},
          {"rows", column(functions, row)},
          {"worst", worst ? Json(worst->function) : Json()}};
}

}  // namespace

Json spread_data(const analysis::RankSpread& spread) {
  return {{"min", spread.min}, {"mean", spread.mean}, {"max", spread.max}, {"outlier", or_null(spread.outlier)}};
}

Json totals_data(const Profile& profile) {
  const std::vector<Metric> metrics = path_metrics(profile);
  const CallTree& tree = profile.tree;
  const auto in_tree = [&](const Metric& metric, Index node) { return metric.of(tree, node); };
  TreeBuilder rows;
  rows.merge(tree);
  const auto share = [&](const Thread& thread) {
    if (thread.tree_omitted) return Json();
    const std::vector<Index> places = rows.merge(thread.tree);
    // Leaks are excused only in the whole tree.
    const auto in_thread = [&](const Metric& metric, Index node) {
      const int64_t value = metric.of(thread.tree, node);
      return metric.source == Source::kHeap ? std::min(value, in_tree(metric, places[node])) : value;
    };
    return Json{{"row", places}, {"columns", metric_columns(thread.tree, metrics, in_thread)}};
  };
  const Metric chief = require_path_metric(profile, "");
  Json totals = {{"tree",
                  {{"parent", column(tree.nodes, &Node::parent)},
                   {"fn", column(tree.nodes, &Node::function)},
                   {"estimated", column(tree.nodes, [](const Node& node) { return node.costs.estimated ? 1 : 0; })},
                   {"columns", metric_columns(tree, metrics, in_tree)}}},
                 {"threads", column(profile.threads, share)},
                 {"chiefMetric", chief.key},
                 {"edges", edges_data(profile, chief)},
                 {"ranks", ranks_data(profile)}};
  add_figures(profile, totals);
  if (chief.source != Source::kSamples && is_sampled(profile))
    totals["cpuEdges"] = edges_data(profile, require_path_metric(profile, "cpu-self-ns"));
  return totals;
}

}  // namespace hperf::page
