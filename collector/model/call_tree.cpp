#include "collector/model/call_tree.h"

#include <algorithm>
#include <utility>

namespace hperf {
inline namespace model {

Index TreeBuilder::child(Index parent, Index function) {
  const uint32_t node = paths_.add(KeyIndex::pair(parent, function));
  if (node == tree_.nodes.size()) {
    tree_.nodes.push_back({parent, function});
    for (auto& column : tree_.counters) column.push_back(0);
  }
  return static_cast<Index>(node);
}

void TreeBuilder::add_counter(size_t which, Index node, int64_t value) {
  while (tree_.counters.size() <= which) tree_.counters.emplace_back(tree_.nodes.size());
  tree_.counters[which][node] += value;
}

void TreeBuilder::add(Index node, const CallTree& from, Index from_node) {
  costs(node) += from.nodes[from_node].costs;
  for (size_t which = 0; which < from.counters.size(); ++which)
    add_counter(which, node, from.counters[which][from_node]);
}

std::vector<Index> TreeBuilder::merge(const CallTree& other) {
  if (tree_.nodes.empty()) {
    tree_.nodes.reserve(other.nodes.size());
    paths_.reserve(other.nodes.size());
  }
  std::vector<Index> places;
  places.reserve(other.nodes.size());
  for (const Node& node : other.nodes) {
    const Index place = child(node.parent == kNone ? kNone : places[node.parent], node.function);
    add(place, other, static_cast<Index>(places.size()));
    places.push_back(place);
  }
  return places;
}

CallTree TreeBuilder::take() {
  paths_ = {};
  return std::exchange(tree_, {});
}

Children::Children(const CallTree& tree) : first_(tree.nodes.size() + 1, kNone), next_(tree.nodes.size()) {
  for (Index node = static_cast<Index>(tree.nodes.size()) - 1; node >= 0; --node) {
    next_[node] = std::exchange(first_[tree.nodes[node].parent + 1], node);
  }
}

std::vector<Index> Children::of(Index parent) const {
  std::vector<Index> nodes;
  for (Index node = first(parent); node != kNone; node = next(node)) nodes.push_back(node);
  return nodes;
}

std::vector<bool> outermost_nodes(const CallTree& tree) {
  std::vector<bool> outermost(tree.nodes.size());
  std::vector<int32_t> open;
  const auto enter = [&](Index node) {
    const size_t function = tree.nodes[node].function;
    if (open.size() <= function) open.resize(function + 1);
    outermost[node] = open[function]++ == 0;
  };
  walk(tree, enter, [&](Index node) { --open[tree.nodes[node].function]; });
  return outermost;
}

void set_outermost_times(CallTree& tree) {
  const std::vector<bool> outermost = outermost_nodes(tree);
  for (size_t node = 0; node < outermost.size(); ++node) {
    Costs& costs = tree.nodes[node].costs;
    if (!outermost[node]) costs.folded_ns = 0;
    costs.outermost_ns = outermost[node] ? costs.total_ns + costs.folded_ns : 0;
  }
}

std::vector<Index> topmost_nodes(const CallTree& tree, const std::vector<bool>& functions) {
  std::vector<Index> topmost;
  std::vector<bool> inside;
  for (const Node& node : tree.nodes) {
    const bool below = node.parent != kNone && inside[node.parent];
    if (!below && functions[node.function]) topmost.push_back(static_cast<Index>(inside.size()));
    inside.push_back(below || functions[node.function]);
  }
  return topmost;
}

std::vector<Costs> costs_by_function(const CallTree& tree, size_t function_count) {
  std::vector<Costs> sums(function_count);
  for (const Node& node : tree.nodes) sums[node.function] += node.costs;
  for (Costs& sum : sums) sum.total_ns = sum.outermost_ns;
  return sums;
}

std::vector<Index> path_to(const CallTree& tree, Index node) {
  std::vector<Index> path;
  for (; node != kNone; node = tree.nodes[node].parent) path.push_back(tree.nodes[node].function);
  std::reverse(path.begin(), path.end());
  return path;
}

CallTree limit_depth(const CallTree& tree, size_t max_depth, Index deeper) {
  TreeBuilder limited;
  std::vector<Index> places(tree.nodes.size());
  std::vector<uint32_t> depths(tree.nodes.size());
  for (Index node = 0; node < static_cast<Index>(tree.nodes.size()); ++node) {
    const Index parent = tree.nodes[node].parent;
    const Index above = parent == kNone ? kNone : places[parent];
    const size_t depth = depths[node] = parent == kNone ? 0 : depths[parent] + 1;
    places[node] =
        depth > max_depth ? above : limited.child(above, depth == max_depth ? deeper : tree.nodes[node].function);
    limited.add(places[node], tree, node);
    if (depth > max_depth) limited.costs(above).total_ns -= tree.nodes[node].costs.total_ns;
    if (depth >= max_depth) limited.costs(places[node]).outermost_ns = limited.costs(places[node]).total_ns;
  }
  return limited.take();
}

}  // namespace model
}  // namespace hperf
