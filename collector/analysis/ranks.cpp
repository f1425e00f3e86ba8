#include "collector/analysis/ranks.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

namespace hperf::analysis {

RankSpread rank_spread(const Profile& profile, Index function, int64_t CallCosts::*figure) {
  constexpr double kOutlierRatio = 1.25;
  std::vector<std::pair<int64_t, int64_t>> values;
  double sum = 0;
  for (const Rank& rank : profile.ranks) {
    values.emplace_back(rank.functions[function].*figure, rank.number);
    sum += static_cast<double>(values.back().first);
  }
  std::sort(values.begin(), values.end());
  RankSpread spread{values.front().first, sum / static_cast<double>(values.size()), values.back().first,
                    values.front().second, values.back().second};
  const size_t middle = (values.size() - 1) / 2;
  const auto typical = static_cast<double>(values[middle].first);
  if (values.size() > 1 && spread.max > 0 && static_cast<double>(spread.max) >= kOutlierRatio * typical)
    spread.outlier = spread.max_rank;
  return spread;
}

std::string missing_ranks(const Profile& profile) {
  constexpr size_t kMostNamed = 8;
  if (profile.ranks.size() < 2) return "";
  std::vector<std::string> gaps;
  int64_t next = 0, job_ranks = 0;
  bool several = false;
  const auto skip_to = [&](int64_t number) {
    if (number <= next) return;
    several = !gaps.empty() || number - next > 1;
    gaps.push_back(number - next == 1 ? std::to_string(next) : fmt::format("{} to {}", next, number - 1));
  };
  for (const Rank& rank : profile.ranks) {
    skip_to(rank.number);
    next = std::clamp<int64_t>(rank.number, 0, INT32_MAX) + 1;
  }
  for (const Process& process : profile.processes) job_ranks = std::max(job_ranks, process.job_ranks.value_or(0));
  skip_to(job_ranks);
  if (gaps.size() < 2) return gaps.empty() ? "" : (several ? "ranks " : "rank ") + gaps[0];
  const std::string last = gaps.size() > kMostNamed ? "others" : gaps.back();
  gaps.resize(std::min(gaps.size(), kMostNamed) - 1);
  return fmt::format("ranks {} and {}", fmt::join(gaps, ", "), last);
}

std::optional<Imbalance> worst_imbalance(const Profile& profile) {
  // Below this share of a rank's time, a difference is not what holds the job up.
  constexpr double kLeastShare = 0.05;
  if (profile.ranks.size() < 2) return std::nullopt;
  double worst =
      kLeastShare * static_cast<double>(overall_costs(profile).self_ns) / static_cast<double>(profile.ranks.size());
  std::optional<Imbalance> result;
  for (Index function = 0; function < static_cast<Index>(profile.functions.size()); ++function) {
    const RankSpread spread = rank_spread(profile, function, &CallCosts::self_ns);
    const double excess = static_cast<double>(spread.max) - spread.mean;
    if (!spread.outlier || excess <= worst) continue;
    worst = excess;
    result = {function, spread};
  }
  return result;
}

}  // namespace hperf::analysis
