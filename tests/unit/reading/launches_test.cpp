#include "collector/input/launches.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>
#include <random>
#include <string>

namespace hperf {
namespace {

// `run` is the right answer. A command is a letter for the program, and then its arguments.
struct Known {
  int run;
  int rank;
  std::string command;
  int start;
  int end;
};

enum class Parents : uint8_t { kOneLauncher, kAShellForEachRank };

void expect_runs(const std::vector<Known>& known, Parents parents = Parents::kAShellForEachRank) {
  std::vector<input::RankLaunch> launches;
  std::map<int, std::vector<size_t>> by_run;
  for (const Known& one : known) {
    by_run[one.run].push_back(launches.size());
    launches.push_back({one.rank, one.start, one.end, size_t(one.command[0]), std::hash<std::string>()(one.command),
                        parents == Parents::kOneLauncher ? 0 : size_t(one.rank)});
  }
  std::vector<std::vector<size_t>> expected, found = input::group_into_runs(launches);
  expected.reserve(by_run.size());
  for (const auto& [run, members] : by_run) expected.push_back(members);
  for (auto& members : found) std::sort(members.begin(), members.end());
  EXPECT_EQ(found, expected);
}

TEST(Launches, RanksThatNeverRepeatAreOneRunWhateverTheyRan) {
  expect_runs({{0, 0, "master", 0, 9}, {0, 1, "worker", 50, 59}, {0, 2, "worker 2", 900, 909}});
}

TEST(Launches, ARankCanLagByAWholeRun) {
  expect_runs({{0, 0, "a", 0, 9}, {1, 0, "a", 10, 19}, {0, 1, "a", 10, 19}, {1, 1, "a", 20, 29}});
  expect_runs({{0, 0, "m", 0, 9}, {1, 0, "m", 10, 19}, {0, 1, "w", 10, 19}, {1, 1, "w", 20, 29}});
}

TEST(Launches, AHelperIsARunOfItsOwn) {
  expect_runs({{0, 0, "helper", 0, 9}, {1, 0, "a", 10, 19}, {1, 1, "a", 0, 19}, {2, 1, "post", 20, 29}});
  expect_runs({{0, 1, "a --prepare", 5, 9}, {1, 1, "a", 10, 19}, {1, 0, "a", 0, 3}});
}

TEST(Launches, ArgumentsCanDependOnTheRank) {
  expect_runs({{0, 0, "a 0", 0, 9}, {1, 0, "a 1", 10, 19}, {0, 1, "a 1", 1, 9}, {1, 1, "a 2", 11, 19}});
}

TEST(Launches, APipelineStartsInAnyOrder) {
  expect_runs({{0, 0, "a", 0, 9}, {1, 0, "tee", 1, 9}, {1, 1, "tee", 0, 9}, {0, 1, "a", 1, 9}});
}

TEST(Launches, EveryRankCanBeMissingOnce) {
  expect_runs({{0, 0, "a", 0, 9}, {1, 0, "a", 20, 29}, {1, 1, "a", 21, 29}, {2, 1, "a", 40, 49}},
              Parents::kOneLauncher);
}

TEST(Launches, ManyJobsOfAnySizeWithRanksMissing) {
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (const int jobs : {2, 3, 5, 40, 2000}) {
    std::vector<Known> known;
    for (int job = 0; job < jobs; ++job) {
      const int size = 1 + int(random() % 6);
      for (int rank = 0; rank < size; ++rank) {
        if (rank == 0 || random() % 5 != 0)
          known.push_back({job, rank, "a", job * 100 + int(random() % 20), job * 100 + 90});
      }
    }
    expect_runs(known, Parents::kOneLauncher);
    expect_runs(known, Parents::kAShellForEachRank);
  }
}

}  // namespace
}  // namespace hperf
