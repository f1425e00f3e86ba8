// Whatever is done to a tree, nothing may be lost or counted twice.
#include <gtest/gtest.h>

#include <algorithm>

#include "collector/analysis/call_graph.h"
#include "collector/analysis/diff.h"
#include "collector/analysis/plumbing.h"
#include "tests/unit/reading/profiles.h"

namespace hperf {
namespace {

constexpr unsigned kSeeds = 300;

Costs sum_of_nodes(const CallTree& tree) {
  Costs sum;
  for (const Node& node : tree.nodes) sum += node.costs;
  return sum;
}

void expect_consistent(const CallTree& tree) {
  std::vector<int64_t> rest(tree.nodes.size());
  for (size_t at = 0; at < rest.size(); ++at) {
    const Node& node = tree.nodes[at];
    rest[at] = node.costs.total_ns - node.costs.self_ns;
    if (node.parent != kNone) rest[node.parent] -= node.costs.total_ns;
  }
  EXPECT_EQ(rest, std::vector<int64_t>(rest.size()));
}

template <typename Check>
void for_random_profiles(Check check) {
  for (unsigned seed = 0; seed < kSeeds && !testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    check(random_profile(seed));
  }
}

TEST(Tree, TotalTimeIsThatOfEveryPathThroughTheFunction) {
  for_random_profiles([](const Profile& profile) {
    for (Index function = 0; function < static_cast<Index>(profile.functions.size()); ++function) {
      int64_t expected = 0;
      for (Index node = 0; node < static_cast<Index>(profile.tree.nodes.size()); ++node) {
        const std::vector<Index> path = path_to(profile.tree, node);
        if (std::count(path.begin(), path.end(), function) > 0) expected += profile.tree.nodes[node].costs.self_ns;
      }
      EXPECT_EQ(profile.functions[function].costs.total_ns, expected);
    }
  });
}

TEST(Tree, FoldingTheStandardLibraryKeepsSumsAndTheUsersTotals) {
  for_random_profiles([](const Profile& whole) {
    Profile folded = whole;
    hide_plumbing(folded);
    expect_consistent(folded.tree);
    EXPECT_EQ(overall_costs(folded).self_ns, overall_costs(whole).self_ns);
    EXPECT_EQ(overall_costs(folded).heap.allocs, overall_costs(whole).heap.allocs);
    for (size_t at = 0; at < whole.functions.size(); ++at) {
      const Costs expected = whole.functions[at].system ? Costs{} : whole.functions[at].costs;
      EXPECT_EQ(folded.functions[at].costs.calls, expected.calls);
      EXPECT_EQ(folded.functions[at].costs.total_ns, expected.total_ns);
    }
  });
}

TEST(Tree, LimitingTheDepthKeepsSums) {
  for_random_profiles([](Profile profile) {
    const Index deeper = add_marker(profile, "[deeper]");
    for (const size_t depth : {0, 1, 3}) {
      const CallTree limited = limit_depth(profile.tree, depth, deeper);
      expect_consistent(limited);
      EXPECT_EQ(sum_of_nodes(limited).calls, sum_of_nodes(profile.tree).calls);
      for (Index node = 0; node < static_cast<Index>(limited.nodes.size()); ++node) {
        EXPECT_EQ(path_to(limited, node).size() > depth, limited.nodes[node].function == deeper);
      }
    }
  });
}

TEST(Tree, CallersAndInvertedRootsAddUpToEachFunction) {
  for_random_profiles([](const Profile& profile) {
    const Metric time = require_metric(profile, "self-ns");
    std::vector<Costs> sums(profile.functions.size());
    for (const CallEdge& edge : call_edges(profile.tree, {time})) sums[edge.callee] += {edge.calls, edge.inclusive[0]};
    for (const TreeRow& row : inverted_rows(profile.tree, time, {.max_depth = 1}))
      sums[row.function].self_ns += row.value;
    for (size_t at = 0; at < sums.size(); ++at) {
      EXPECT_EQ(sums[at].calls, profile.functions[at].costs.calls);
      EXPECT_EQ(sums[at].total_ns, profile.functions[at].costs.total_ns);
      EXPECT_EQ(sums[at].self_ns, profile.functions[at].costs.self_ns);
    }
  });
}

TEST(Tree, ADiffIgnoresTheOrderOfFunctions) {
  for_random_profiles([](const Profile& before) {
    Profile after = before;
    std::reverse(after.functions.begin(), after.functions.end());
    for (Node& node : after.tree.nodes) node.function = static_cast<Index>(after.functions.size()) - 1 - node.function;
    const Diff diff = diff_profiles({before}, {after});
    EXPECT_EQ(diff.functions.size(), before.functions.size());
    EXPECT_EQ(diff.after_tree.nodes.size(), before.tree.nodes.size());
    for (const FunctionDiff& row : diff.functions) EXPECT_EQ(row.changes.self_ns.verdict, Verdict::kSame);
  });
}

}  // namespace
}  // namespace hperf
