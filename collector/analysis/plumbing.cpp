#include "collector/analysis/plumbing.h"

#include <algorithm>

namespace hperf {

CallTree fold_plumbing(const Profile& profile, const CallTree& tree) {
  std::vector<bool> hidden;
  hidden.reserve(profile.functions.size());
  for (const Function& function : profile.functions) hidden.push_back(is_plumbing(function));

  TreeBuilder folded;
  const auto count = static_cast<Index>(tree.nodes.size());
  std::vector<Index> places(count);
  std::vector<bool> in_user_code(count);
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
    }
    folded.add(places[node], tree, node);
  }
  return folded.take();
}

void hide_plumbing(Profile& profile) {
  profile.tree = fold_plumbing(profile, profile.tree);
  for (Thread& thread : profile.threads) thread.tree = fold_plumbing(profile, thread.tree);
  if (profile.heap) profile.heap->sites.clear();
  sum_functions(profile);
}

}  // namespace hperf
