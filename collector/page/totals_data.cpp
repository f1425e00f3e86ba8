// Functions and their exact totals: by path, by thread and by rank.
#include <algorithm>
#include <cmath>

#include "collector/analysis/call_graph.h"
#include "collector/analysis/names.h"
#include "collector/page/data.h"

namespace hperf {
namespace {

// Ranks times functions for which the page has each rank's own value.
constexpr size_t kMaxRankValues = 200'000;

std::vector<Metric> page_metrics(const Profile& profile) {
  std::vector<Metric> metrics = metrics_of(profile);
  if (const Index cpu = find_counter(profile, "cpu-time"); cpu != kNone) {
    metrics.push_back({"waiting-ns", Unit::kNanoseconds, [cpu](const CallTree& tree, Index node) {
                         return std::max<int64_t>(0, tree.nodes[node].costs.self_ns - tree.counter(cpu, node));
                       }});
  }
  return metrics;
}

Json figures_data(const Profile& profile) {
  Json figures;
  for (const auto& group : {figures_of(profile), counter_figures(profile)}) {
    for (const Figure& figure : group) {
      figures[figure.key] = column(profile.functions, [&](const Function& item) { return or_null(figure.of(item)); });
    }
  }
  const auto add_derived = [&](const char* key, auto field) {
    const auto value = [&](const Function& function) { return or_null(derive(profile, function).*field); };
    const auto known = [&](const Function& function) { return (derive(profile, function).*field).has_value(); };
    if (std::any_of(profile.functions.begin(), profile.functions.end(), known)) {
      figures[key] = column(profile.functions, value);
    }
  };
  add_derived("waiting-ns", &Derived::waiting_ns);
  add_derived("ipc", &Derived::ipc);
  add_derived("branch-miss-rate", &Derived::branch_miss_rate);
  add_derived("cache-miss-rate", &Derived::cache_miss_rate);
  return figures;
}

Json edges_data(const Profile& profile) {
  const Metric metric = require_metric(profile, is_heap_only(profile) ? "alloc-bytes" : "self-ns");
  const std::vector<CallEdge> edges = call_edges(profile.tree, {metric});
  return {
      {"caller", column(edges, &CallEdge::caller)},
      {"callee", column(edges, &CallEdge::callee)},
      {"calls", column(edges, &CallEdge::calls)},
      {"value", column(edges, [](const CallEdge& edge) { return edge.recursive ? Json() : Json(edge.inclusive[0]); })}};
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

Json spread_data(const RankSpread& spread) {
  return {{"min", spread.min}, {"mean", spread.mean}, {"max", spread.max}, {"outlier", or_null(spread.outlier)}};
}

Json metric_columns(const CallTree& tree, const std::vector<Metric>& metrics) {
  Json columns;
  for (const Metric& metric : metrics) {
    Index node = 0;
    columns[metric.name] = column(tree.nodes, [&](const Node&) { return metric.of(tree, node++); });
  }
  return columns;
}

Json functions_data(const Profile& profile) {
  const std::vector<std::string> names = distinct_names(profile);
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
  const std::vector<Metric> metrics = page_metrics(profile);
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
    for (const auto& figure : {std::pair("self-ns", &RankCosts::self_ns), std::pair("total-ns", &RankCosts::total_ns),
                               std::pair("calls", &RankCosts::calls)}) {
      data["spreads"][figure.first] = spread_data(rank_spread(profile, function, figure.second));
      if (values > kMaxRankValues) continue;
      data["values"][figure.first] =
          column(profile.ranks, [&](const Rank& rank) { return rank.functions[function].*figure.second; });
    }
    return data;
  };
  const auto identity = [](const Rank& rank) { return Json{{"number", rank.number}, {"host", rank.host}}; };
  const std::optional<Imbalance> worst = worst_imbalance(profile);
  return {{"list", column(profile.ranks, identity)},
          {"rows", column(functions, row)},
          {"worst", worst ? Json(worst->function) : Json()}};
}

}  // namespace hperf
