// Functions and their exact totals: by path, by thread and by rank.
#include <algorithm>
#include <cmath>

#include "collector/analysis/call_graph.h"
#include "collector/analysis/names.h"
#include "collector/page/data.h"
#include "collector/symbols/shown_name.h"

namespace hperf::page {
namespace {

// Ranks times functions for which the page has each rank's own value.
constexpr size_t kMaxRankValues = 200'000;

Json figures_data(const Profile& profile) {
  Json figures;
  for (const Metric& metric : function_metrics(profile)) {
    figures[metric.key] =
        column(profile.functions, [&](const Function& item) { return number_data(metric.of(item), metric.unit); });
  }
  return figures;
}

Json metric_columns(const CallTree& tree, const std::vector<Metric>& metrics) {
  Json columns;
  for (const Metric& metric : metrics) {
    Index node = 0;
    columns[metric.key] = column(tree.nodes, [&](const Node&) { return metric.of(tree, node++); });
  }
  return columns;
}

Json edges_data(const Profile& profile) {
  const Metric metric =
      require_path_metric(profile, profile.heap && !has_timed_calls(profile) ? "alloc-bytes" : "self-ns");
  const std::vector<analysis::CallEdge> edges = analysis::call_edges(profile.tree, {metric});
  return {{"caller", column(edges, &analysis::CallEdge::caller)},
          {"callee", column(edges, &analysis::CallEdge::callee)},
          {"calls", column(edges, &analysis::CallEdge::calls)},
          {"value", column(edges, [](const analysis::CallEdge& edge) {
             return edge.recursive ? Json() : Json(edge.inclusive[0]);
           })}};
}

}  // namespace

Json place_data(const std::string& file, int32_t line) {
  return {{"file", file.empty() ? Json() : Json(file)}, {"line", line == 0 ? Json() : Json(line)}};
}

Json name_data(const Function& function, const std::string& name) {
  Json data = place_data(function.file, function.line);
  const symbols::NameEnds ends = symbols::ends_of(name);
  data.update({{"name", name},
               {"shortName", ends.with_class},
               {"ownName", ends.alone},
               {"signature", function.signature},
               {"plumbing", is_plumbing(function)}});
  return data;
}

Json spread_data(const analysis::RankSpread& spread) {
  return {{"min", spread.min}, {"mean", spread.mean}, {"max", spread.max}, {"outlier", or_null(spread.outlier)}};
}

Json functions_data(const Profile& profile) {
  const std::vector<std::string> names = analysis::distinct_names(profile);
  auto name = names.begin();
  return column(profile.functions, [&](const Function& function) {
    Json data = name_data(function, *name++);
    data["tooShort"] = function.too_short;
    data["latency"] = column(function.latency, [](const LatencyBucket& bucket) {
      return Json::array({std::llround(bucket.ns), bucket.calls});
    });
    return data;
  });
}

Json totals_data(const Profile& profile) {
  const std::vector<Metric> metrics = path_metrics(profile);
  const std::vector<Node>& nodes = profile.tree.nodes;
  TreeBuilder rows;
  rows.merge(profile.tree);
  const auto share = [&](const Thread& thread) {
    if (thread.tree_omitted) return Json();
    return Json{{"row", rows.merge(thread.tree)}, {"columns", metric_columns(thread.tree, metrics)}};
  };
  return {{"figures", figures_data(profile)},
          {"estimated", column(profile.functions, [](const Function& function) { return function.costs.estimated; })},
          {"selfEstimated",
           column(profile.functions, [](const Function& function) { return function.costs.self_estimated(); })},
          {"tree",
           {{"parent", column(nodes, &Node::parent)},
            {"fn", column(nodes, &Node::function)},
            {"estimated", column(nodes, [](const Node& node) { return node.costs.estimated ? 1 : 0; })},
            {"columns", metric_columns(profile.tree, metrics)}}},
          {"threads", column(profile.threads, share)},
          {"edges", edges_data(profile)}};
}

Json ranks_data(const Profile& profile) {
  if (profile.ranks.size() < 2) return {};
  std::vector<Index> functions;
  for (Index function = 0; function < static_cast<Index>(profile.functions.size()); ++function) {
    if (profile.functions[function].costs.calls > 0) functions.push_back(function);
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

}  // namespace hperf::page
