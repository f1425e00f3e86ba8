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
    analysis::hide_plumbing(folded);
    expect_consistent(folded.tree);
    EXPECT_EQ(overall_costs(folded).self_ns, overall_costs(whole).self_ns);
    EXPECT_EQ(overall_costs(folded).allocs, overall_costs(whole).allocs);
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
    const Metric time = require_path_metric(profile, "self-ns");
    std::vector<Costs> sums(profile.functions.size());
    for (const analysis::CallEdge& edge : analysis::call_edges(profile.tree, {time}))
      sums[edge.callee] += CallCosts{edge.calls, edge.inclusive[0]};
    for (const analysis::TreeLine& row : analysis::inverted_rows(profile.tree, time, {.max_depth = 1}))
      sums[row.function].self_ns += row.value;
    for (size_t at = 0; at < sums.size(); ++at) {
      EXPECT_EQ(sums[at].calls, profile.functions[at].costs.calls);
      EXPECT_EQ(sums[at].total_ns, profile.functions[at].costs.total_ns);
      EXPECT_EQ(sums[at].self_ns, profile.functions[at].costs.self_ns);
    }
  });
}

TEST(Tree, SeveralFunctionsAsOneCountEachMomentOnce) {
  for_random_profiles([](const Profile& profile) {
    int64_t expected = 0;
    for (Index node = 0; node < std::ssize(profile.tree.nodes); ++node) {
      const std::vector<Index> path = path_to(profile.tree, node);
      if (std::ranges::min(path) <= 1) expected += profile.tree.nodes[node].costs.self_ns;
    }
    EXPECT_EQ(sum_of(profile, {0, 1}).costs.total_ns, expected);
  });
}

TEST(Tree, AChainIsGraftedBelowItsCallOrElseFromTheRoot) {
  CallTree tree{{{kNone, 0}, {0, 1}, {kNone, 1}}};
  const FrameTable table{{{kNone, 1}, {0, 2}, {1, 3}}};
  StackGrafter grafter(tree, table);
  const Index leaf = grafter.graft({1, 2, true});
  EXPECT_EQ(path_to(tree, leaf), (std::vector<Index>{0, 1, 2, 3}));
  EXPECT_EQ(grafter.graft({1, 1, true}), tree.nodes[leaf].parent);
  EXPECT_EQ(grafter.graft({1, 0, true}), 1);
  EXPECT_EQ(tree.nodes.size(), 5U);
  EXPECT_EQ(tree.nodes[grafter.graft({2, 1, true})].parent, 2);
  EXPECT_EQ(path_to(tree, grafter.graft({kNone, 2, false})), (std::vector<Index>{1, 2, 3}));
}

TEST(Tree, ADiffIgnoresTheOrderOfFunctions) {
  for_random_profiles([](const Profile& before) {
    Profile after = before;
    std::reverse(after.functions.begin(), after.functions.end());
    for (Node& node : after.tree.nodes) node.function = static_cast<Index>(after.functions.size()) - 1 - node.function;
    const analysis::Diff diff = analysis::diff_profiles({before}, {after});
    EXPECT_EQ(diff.functions.size(), before.functions.size());
    EXPECT_EQ(diff.tree.parents.size(), before.tree.nodes.size());
    for (const analysis::FunctionDiff& row : diff.functions)
      EXPECT_EQ(row.changes[diff.position_of("self-ns")].verdict, analysis::Verdict::kSame);
  });
}

}  // namespace
}  // namespace hperf
