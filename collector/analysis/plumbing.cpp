#include "collector/analysis/plumbing.h"
#include "collector/symbols/origin.h"

#include <algorithm>
#include <utility>

namespace hperf::analysis {

namespace {

bool is_in_runtime_library(const Function& function) {
  return !function.timed() && symbols::is_standard_library("", "", function.module);
}

Index move_samples(TreeBuilder& tree, Index from, Index function, const Costs& costs) {
  const Index to = tree.child(from, function);
  for (const auto field :
       std::initializer_list<int64_t Costs::*>{&Costs::cpu_self_ns, &Costs::samples, &Costs::own_cpu_ns}) {
    tree.costs(from).*field -= costs.*field;
    tree.costs(to).*field += costs.*field;
  }
  return to;
}

void fold_ranks(Profile& profile, Index runtime) {
  for (size_t function = 0; function < profile.functions.size() && !profile.ranks.empty(); ++function) {
    const bool is_hidden = is_plumbing(profile.functions[function]);
    for (Rank& rank : profile.ranks) {
      CallCosts& costs = rank.functions[function];
      const int64_t gained_ns = is_hidden ? -std::exchange(costs, {}).self_ns : rank.plumbing_ns[function];
      if (!is_hidden) costs.self_ns += gained_ns;
      rank.functions[runtime].total_ns = rank.functions[runtime].self_ns -= gained_ns;
      rank.plumbing_ns[function] = 0;
    }
  }
}

}  // namespace

CallTree fold_plumbing(const Profile& profile, const CallTree& tree, NodeMoves* moves) {
  std::vector<bool> hidden;
  hidden.reserve(profile.functions.size());
  for (const Function& function : profile.functions) hidden.push_back(is_plumbing(function));

  TreeBuilder folded;
  const auto count = static_cast<Index>(tree.nodes.size());
  std::vector<Index> places(count), sample_places(count);
  std::vector<bool> in_user_code(count);
  std::vector<Index> entered(count, kNone);  // The library function that the user's code called on the way here.
  for (Index node = 0; node < count; ++node) {
    const auto [parent, function, costs] = tree.nodes[node];
    const bool under_user = parent != kNone && in_user_code[parent];
    in_user_code[node] = under_user || !hidden[function];
    if (!hidden[function]) {
      places[node] = folded.child(under_user ? places[parent] : kNone, function);
      if (!under_user && parent != kNone) {
        int64_t& start_up = folded.costs(places[parent]).total_ns;
        start_up = std::max<int64_t>(0, start_up - costs.total_ns);
      }
    } else if (parent == kNone) {
      places[node] = folded.child(kNone, function);
    } else {
      places[node] = places[parent];
      folded.costs(places[node]).calls -= costs.calls;
      folded.costs(places[node]).total_ns -= costs.total_ns;
      folded.costs(places[node]).outermost_ns -= costs.outermost_ns;
      folded.costs(places[node]).folded_ns -= costs.folded_ns;
    }
    folded.add(places[node], tree, node);
    sample_places[node] = places[node];
    if (!hidden[function] || !under_user) continue;
    entered[node] =
        entered[parent] == kNone && is_in_runtime_library(profile.functions[function]) ? function : entered[parent];
    if (entered[node] != kNone && costs.samples != 0)
      sample_places[node] = move_samples(folded, places[node], entered[node], costs);
  }
  for (Node& node : folded.tree().nodes) {
    if (hidden[node.function] && node.parent == kNone)
      node.costs.outermost_ns = node.costs.total_ns;  // a root, less the user's code
  }
  if (moves != nullptr) *moves = {std::move(places), std::move(sample_places)};
  return folded.take();
}

NodeMoves hide_plumbing(Profile& profile) {
  const Index runtime = add_marker(profile, "[runtime]");
  const auto fold = [&](CallTree& tree) {
    NodeMoves moves;
    tree = fold_plumbing(profile, tree, &moves);
    for (Node& node : tree.nodes) {
      if (node.parent != kNone || !is_plumbing(profile.functions[node.function])) continue;
      node.function = runtime;
      node.costs.calls = 0;
    }
    TreeBuilder merged;
    const std::vector<Index> places = merged.merge(tree);
    tree = merged.take();
    for (Index& node : moves.costs) node = places[node];
    for (Index& node : moves.samples) node = places[node];
    return moves;
  };
  NodeMoves moves = fold(profile.tree);
  fold_ranks(profile, runtime);
  for (Thread& thread : profile.threads) fold(thread.tree);
  if (profile.heap) profile.heap->sites.clear();
  profile.samples.clear();
  for (Wait& wait : profile.waits) static_cast<Stack&>(wait) = {kNone, wait.frame};
  sum_functions(profile);
  return moves;
}

std::vector<Index> without_plumbing(const Profile& profile, const std::vector<Index>& path) {
  std::vector<Index> kept;
  Index library = kNone;
  for (const Index function : path) {
    if (!is_plumbing(profile.functions[function])) {
      kept.push_back(function);
      library = kNone;
    } else if (library == kNone) {
      library = function;
    }
  }
  if (library != kNone) kept.push_back(library);
  return kept;
}

}  // namespace hperf::analysis
