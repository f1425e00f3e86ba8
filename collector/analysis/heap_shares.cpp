#include "collector/analysis/heap_shares.h"

#include <algorithm>
#include <map>
#include <utility>

namespace hperf::analysis {
namespace {

// Finds the groups that a site's allocations count for, in a time that does not depend on how many there are.
class SiteOwners {
 public:
  SiteOwners(const Profile& profile, const FunctionGroups& groups, bool with_callees)
      : profile_(profile),
        with_callees_(with_callees),
        group_of_(profile.functions.size(), kNone),
        takes_library_(groups.size(), true),
        last_visit_(groups.size()) {
    for (Index group = 0; group < std::ssize(groups); ++group) {
      for (const Index function : groups[group]) {
        group_of_[function] = group;
        if (is_plumbing(profile.functions[function])) takes_library_[group] = false;
      }
    }
    for (const Function& function : profile.functions) passes_on_.push_back(with_callees || is_plumbing(function));
    link_nodes();
  }

  template <typename Visit>
  void for_each(const Site& site, Visit visit) {
    ++visits_;
    const auto offer = [&](Index function, bool is_innermost) {
      const Index group = group_of_[function];
      if (group != kNone && (is_innermost || with_callees_ || takes_library_[group]) &&
          std::exchange(last_visit_[group], visits_) != visits_)
        visit(group);
    };
    for (Index node = site.node; node != kNone; node = next_node_[node])
      offer(profile_.tree.nodes[node].function, node == site.node);
    for (Index at = site.frame; at != kNone; at = profile_.unwound.frames[at].parent) {
      const Index function = profile_.unwound.frames[at].function;
      if (!profile_.functions[function].timed() || profile_.functions[function].unhooked)
        offer(function, at == site.frame);
      if (!passes_on_[function]) break;
    }
  }

 private:
  // The links skip nodes that add no group, so that a deep recursion costs nothing.
  void link_nodes() {
    const std::vector<Node>& nodes = profile_.tree.nodes;
    const std::vector<bool> outermost = with_callees_ ? outermost_nodes(profile_.tree) : std::vector<bool>();
    next_node_.reserve(nodes.size());
    for (const Node& node : nodes) {
      Index next = passes_on_[node.function] ? node.parent : kNone;
      if (next != kNone) {
        const Index function = nodes[next].function;
        const bool adds_group =
            group_of_[function] != kNone && (with_callees_ ? outermost[next] : !passes_on_[function]);
        if (!adds_group) next = next_node_[next];
      }
      next_node_.push_back(next);
    }
  }

  const Profile& profile_;
  const bool with_callees_;
  std::vector<Index> group_of_;
  std::vector<bool> passes_on_;      // By function: whether its allocations also count for its caller.
  std::vector<bool> takes_library_;  // By group.
  std::vector<Index> next_node_;
  std::vector<int64_t> last_visit_;  // By group.
  int64_t visits_ = 0;
};

}  // namespace

std::vector<HeapCosts> heap_shares(const Profile& profile, const Heap& heap, const FunctionGroups& groups,
                                   bool with_callees) {
  std::vector<HeapCosts> shares(groups.size());
  if (heap.sites.empty()) return shares;
  SiteOwners owners(profile, groups, with_callees);
  for (const Site& site : heap.sites) owners.for_each(site, [&](Index group) { shares[group] += site.costs; });
  std::map<std::pair<Index, Index>, int64_t> peaks;  // By group and process.
  for (const PeakShare& share : heap.peak_shares)
    owners.for_each(heap.sites[share.site], [&](Index group) { peaks[{group, share.process}] += share.bytes; });
  for (HeapCosts& share : shares) share.peak_bytes = 0;
  for (const auto& [key, bytes] : peaks) shares[key.first].peak_bytes = std::max(shares[key.first].peak_bytes, bytes);
  return shares;
}

}  // namespace hperf::analysis
