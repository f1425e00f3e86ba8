// Each rank's launches are aligned with the runs found so far, as diff aligns lines: of the pairings that keep both
// orders, the one with the most evidence wins. Clocks alone would not do, since ranks need not wait for each other.
#include "collector/input/launches.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <set>
#include <utility>

namespace hperf::input {
namespace {

// What one pair is worth. Each kind of likeness outweighs two pairs of the kind before it.
constexpr double kAnyPair = 4;  // as when ranks run different programs on purpose
constexpr double kSameProgram = 10;
constexpr double kSameCommand = 24;
constexpr double kOverlap = 3;
constexpr double kOverlapOfSiblings = 30;
constexpr double kCostOfDistance = 1e-4;  // for each factor of e in time, to settle ties

// Only so many runs on each side of a likely one are tried, which keeps the work linear.
constexpr size_t kReach = 8;
constexpr size_t kUnpaired = SIZE_MAX;

struct LaunchGroup {
  RankLaunch first;
  std::vector<size_t> members;
  std::set<size_t> programs, commands, parents;

  void add(const RankLaunch& launch, size_t position) {
    if (members.empty()) first = launch;
    members.push_back(position);
    programs.insert(launch.program);
    commands.insert(launch.command);
    parents.insert(launch.parent);
  }

  bool overlaps(const RankLaunch& launch) const {
    return launch.start_ns < first.end_ns && first.start_ns < launch.end_ns;
  }

  double evidence_for(const RankLaunch& launch) const {
    double evidence = commands.contains(launch.command)   ? kSameCommand
                      : programs.contains(launch.program) ? kSameProgram
                                                          : kAnyPair;
    if (overlaps(launch)) evidence += parents.contains(launch.parent) ? kOverlapOfSiblings : kOverlap;
    return evidence - kCostOfDistance * std::log1p(static_cast<double>(std::abs(launch.start_ns - first.start_ns)));
  }
};

// Goes through the runs that have a program or command, one for each time that it is asked.
class Occurrences {
 public:
  Occurrences(const std::vector<LaunchGroup>& runs, std::set<size_t> LaunchGroup::*keys) {
    for (size_t run = runs.size(); run-- > 0;) {
      for (const size_t key : runs[run].*keys) runs_[key].push_back(run);
    }
  }

  size_t next(size_t key) {
    std::vector<size_t>& rest = runs_[key];
    if (rest.empty()) return kUnpaired;
    const size_t run = rest.back();
    rest.pop_back();
    return run;
  }

 private:
  std::map<size_t, std::vector<size_t>> runs_;
};

// For each launch, the runs near its place in the order, in time, and among those of its program and command.
std::vector<std::set<size_t>> candidates_for(const std::vector<RankLaunch>& launches,
                                             const std::vector<LaunchGroup>& runs) {
  std::map<int64_t, size_t> by_start;
  for (size_t run = 0; run < runs.size(); ++run) by_start[runs[run].first.start_ns] = run;
  Occurrences programs(runs, &LaunchGroup::programs), commands(runs, &LaunchGroup::commands);
  std::vector<std::set<size_t>> candidates(launches.size());
  for (size_t at = 0; at < launches.size(); ++at) {
    const auto later = by_start.lower_bound(launches[at].start_ns);
    for (const size_t likely : {at, later == by_start.end() ? runs.size() : later->second,
                                programs.next(launches[at].program), commands.next(launches[at].command)}) {
      if (likely == kUnpaired) continue;
      const size_t end = std::min(runs.size(), likely + kReach + 1);
      for (size_t run = likely - std::min(likely, kReach); run < end; ++run) candidates[at].insert(run);
    }
  }
  return candidates;
}

// The run of each launch, or kUnpaired.
std::vector<size_t> align(const std::vector<RankLaunch>& launches, const std::vector<LaunchGroup>& runs) {
  struct Pair {
    size_t launch, run, previous;
    double total;
  };
  std::vector<Pair> pairs;
  std::map<size_t, size_t> best_up_to;  // The last pair of the best chain that ends at a run. Totals ascend.
  const std::vector<std::set<size_t>> candidates = candidates_for(launches, runs);
  for (size_t at = 0; at < launches.size(); ++at) {
    // Backwards, so that no chain has this launch twice.
    for (auto run = candidates[at].rbegin(); run != candidates[at].rend(); ++run) {
      auto later = best_up_to.lower_bound(*run);
      const size_t previous = later == best_up_to.begin() ? kUnpaired : std::prev(later)->second;
      const double total = (previous == kUnpaired ? 0 : pairs[previous].total) + runs[*run].evidence_for(launches[at]);
      while (later != best_up_to.end() && pairs[later->second].total <= total) later = best_up_to.erase(later);
      if (best_up_to.try_emplace(*run, pairs.size()).second) pairs.push_back({at, *run, previous, total});
    }
  }
  std::vector<size_t> chosen(launches.size(), kUnpaired);
  std::vector<bool> taken(runs.size());
  for (size_t pair = best_up_to.empty() ? kUnpaired : best_up_to.rbegin()->second; pair != kUnpaired;
       pair = pairs[pair].previous) {
    chosen[pairs[pair].launch] = pairs[pair].run;
    taken[pairs[pair].run] = true;
  }
  // The commands of a pipeline start in any order.
  for (size_t at = 0; at < launches.size(); ++at) {
    for (const size_t run : candidates[at]) {
      if (chosen[at] != kUnpaired || taken[run]) continue;
      if (!runs[run].commands.contains(launches[at].command) || !runs[run].overlaps(launches[at])) continue;
      chosen[at] = run;
      taken[run] = true;
    }
  }
  return chosen;
}

// `positions` are those of one rank's launches, in order.
void add_rank(const std::vector<RankLaunch>& all, const std::vector<size_t>& positions,
              std::vector<LaunchGroup>& runs) {
  std::vector<RankLaunch> launches;
  launches.reserve(positions.size());
  for (const size_t position : positions) launches.push_back(all[position]);
  const std::vector<size_t> chosen = align(launches, runs);
  std::vector<bool> taken(runs.size());
  for (size_t at = 0; at < launches.size(); ++at) {
    if (chosen[at] == kUnpaired) continue;
    runs[chosen[at]].add(launches[at], positions[at]);
    taken[chosen[at]] = true;
  }
  // A new run goes after that of the rank's launch before, and after others' runs there that began earlier.
  std::vector<LaunchGroup> merged;
  size_t next = 0;
  for (size_t at = 0; at < launches.size(); ++at) {
    const auto comes_first = [&] {
      return chosen[at] != kUnpaired ? next <= chosen[at]
                                     : !taken[next] && runs[next].first.start_ns <= launches[at].start_ns;
    };
    while (next < runs.size() && comes_first()) merged.push_back(std::move(runs[next++]));
    if (chosen[at] == kUnpaired) merged.emplace_back().add(launches[at], positions[at]);
  }
  while (next < runs.size()) merged.push_back(std::move(runs[next++]));
  runs = std::move(merged);
}

}  // namespace

std::vector<std::vector<size_t>> group_into_runs(const std::vector<RankLaunch>& launches) {
  std::map<std::optional<int64_t>, std::vector<size_t>> by_rank;
  for (size_t at = 0; at < launches.size(); ++at) by_rank[launches[at].rank].push_back(at);
  std::vector<std::vector<size_t>> ranks;
  for (auto& [rank, positions] : by_rank) {
    std::stable_sort(positions.begin(), positions.end(),
                     [&](size_t a, size_t b) { return launches[a].start_ns < launches[b].start_ns; });
    ranks.push_back(std::move(positions));
  }
  // The rank with the most launches says best what runs there are.
  std::stable_sort(ranks.begin(), ranks.end(), [](const auto& a, const auto& b) { return a.size() > b.size(); });
  std::vector<LaunchGroup> runs;
  for (const std::vector<size_t>& positions : ranks) add_rank(launches, positions, runs);
  std::vector<std::vector<size_t>> groups;
  groups.reserve(runs.size());
  for (LaunchGroup& run : runs) groups.push_back(std::move(run.members));
  return groups;
}

}  // namespace hperf::input
