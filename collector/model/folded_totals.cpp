#include "collector/model/folded_totals.h"

#include <algorithm>
#include <map>
#include <set>

namespace hperf {
inline namespace model {

void bound_folded_totals(const Profile& profile, std::vector<Costs>& by_function) {
  const std::vector<Node>& nodes = profile.tree.nodes;
  std::vector<Index> callers_first;
  std::map<Index, std::set<Index>> callers;
  int64_t whole_ns = 0;
  for (const Node& node : nodes) {
    whole_ns += node.costs.self_ns;
    if (by_function[node.function].folded_ns == 0) continue;
    if (!callers.contains(node.function)) callers_first.push_back(node.function);
    callers[node.function].insert(node.parent == kNone ? kNone : nodes[node.parent].function);
  }
  const auto is_marker = [&](Index at) { return at != kNone && profile.functions[at].kind == FunctionKind::kMarker; };
  for (const Index function : callers_first) {
    // Below "[paths not kept]" a caller's row has the time of its callees, and `folded_ns` takes that out again.
    if (std::ranges::any_of(callers[function], is_marker)) continue;
    int64_t most_ns = 0;
    for (const Index caller : callers[function]) {
      if (caller == function) continue;
      const bool is_known = caller != kNone && !profile.functions[caller].unhooked;
      most_ns = std::min(whole_ns, most_ns + (is_known ? by_function[caller].total_ns : whole_ns));
    }
    Costs& costs = by_function[function];
    const int64_t on_own_paths_ns = costs.total_ns - costs.folded_ns;
    costs.total_ns = costs.outermost_ns = std::max(on_own_paths_ns, std::min(costs.total_ns, most_ns));
    costs.folded_ns = costs.total_ns - on_own_paths_ns;
  }
}

}  // namespace model
}  // namespace hperf
