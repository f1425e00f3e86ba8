#include "collector/analysis/call_graph.h"

#include <algorithm>
#include <map>
#include <utility>

namespace hperf::analysis {
namespace {

// A row of the inverted tree, with the paths that it stands for: where each started and how far up it has come.
struct Bundle {
  TreeLine row;
  std::vector<std::pair<Index, Index>> paths;
};

void push_bundles(const CallTree& tree, const Metric& metric, const Bundle& from, int64_t least,
                  std::vector<Bundle>& pending) {
  std::map<Index, Bundle> by_function;
  for (const auto& [leaf, at] : from.paths) {
    if (at == kNone) continue;
    Bundle& bundle = by_function[tree.nodes[at].function];
    bundle.row.function = tree.nodes[at].function;
    bundle.row.depth = from.row.depth + 1;
    bundle.row.value += metric.of(tree, leaf);
    bundle.row.calls += tree.nodes[leaf].costs.calls;
    bundle.row.estimated |= tree.nodes[leaf].costs.self_estimated();
    bundle.paths.emplace_back(leaf, tree.nodes[at].parent);
  }
  const auto first = static_cast<ptrdiff_t>(pending.size());
  for (auto& [function, bundle] : by_function) {
    if (bundle.row.value >= least) pending.push_back(std::move(bundle));
  }
  std::stable_sort(pending.begin() + first, pending.end(),
                   [](const Bundle& a, const Bundle& b) { return a.row.value < b.row.value; });
}

}  // namespace

std::vector<CallEdge> call_edges(const CallTree& tree, const std::vector<Metric>& metrics) {
  std::map<std::pair<Index, Index>, CallEdge> by_ends;
  std::vector<CallEdge*> edge_of;
  edge_of.reserve(tree.nodes.size());
  for (const Node& node : tree.nodes) {
    const Index caller = node.parent == kNone ? kNone : tree.nodes[node.parent].function;
    CallEdge& edge = by_ends.try_emplace({caller, node.function}, CallEdge{caller, node.function}).first->second;
    edge.calls += node.costs.calls;
    edge.inclusive.resize(metrics.size());
    edge_of.push_back(&edge);
  }
  const std::vector<bool> outermost = outermost_nodes(tree);
  for (size_t node = 0; node < outermost.size(); ++node) edge_of[node]->recursive &= !outermost[node];
  for (size_t which = 0; which < metrics.size(); ++which) {
    if (metrics[which].call_cost == &CallCosts::self_ns) {
      for (size_t node = 0; node < edge_of.size(); ++node)
        edge_of[node]->inclusive[which] += tree.nodes[node].costs.outermost_ns;
      continue;
    }
    const std::vector<int64_t> values = inclusive_values(tree, metrics[which]);
    for (size_t node = 0; node < values.size(); ++node)
      edge_of[node]->inclusive[which] += outermost[node] ? values[node] : 0;
  }
  std::vector<CallEdge> edges;
  edges.reserve(by_ends.size());
  for (auto& [ends, edge] : by_ends) edges.push_back(std::move(edge));
  return edges;
}

std::vector<TreeLine> top_down_rows(const CallTree& tree, const Metric& metric, TreeLimits limits) {
  const std::vector<int64_t> values = inclusive_values(tree, metric);
  const Children children(tree);
  const auto shown_under = [&](Index parent) {
    std::vector<Index> nodes = children.of(parent);
    std::erase_if(nodes, [&](Index node) {
      return values[node] < limits.least_value || (values[node] == 0 && tree.nodes[node].costs.calls == 0);
    });
    std::stable_sort(nodes.begin(), nodes.end(), [&](Index a, Index b) { return values[a] < values[b]; });
    return nodes;
  };
  std::vector<TreeLine> rows;
  std::vector<std::pair<Index, int32_t>> pending;
  for (const Index root : shown_under(kNone)) pending.emplace_back(root, 0);
  while (!pending.empty()) {
    const auto [node, depth] = pending.back();
    pending.pop_back();
    const Costs& costs = tree.nodes[node].costs;
    const std::vector<Index> below = shown_under(node);
    const bool cut = depth + 1 >= limits.max_depth && !below.empty();
    rows.push_back({tree.nodes[node].function, depth, values[node], metric.of(tree, node), costs.calls, costs.estimated,
                    costs.self_estimated(), cut});
    if (cut) continue;
    for (const Index child : below) pending.emplace_back(child, depth + 1);
  }
  return rows;
}

std::vector<TreeLine> inverted_rows(const CallTree& tree, const Metric& metric, TreeLimits limits) {
  const int64_t least = std::max<int64_t>(limits.least_value, 1);
  Bundle all{.row = {.depth = -1}};
  for (Index node = 0; node < static_cast<Index>(tree.nodes.size()); ++node) all.paths.emplace_back(node, node);
  std::vector<Bundle> pending;
  push_bundles(tree, metric, all, least, pending);
  std::vector<TreeLine> rows;
  while (!pending.empty()) {
    const Bundle bundle = std::move(pending.back());
    pending.pop_back();
    const size_t before = pending.size();
    push_bundles(tree, metric, bundle, least, pending);
    rows.push_back(bundle.row);
    rows.back().cut = bundle.row.depth + 1 >= limits.max_depth && pending.size() > before;
    if (rows.back().cut) pending.resize(before);
  }
  return rows;
}

}  // namespace hperf::analysis
