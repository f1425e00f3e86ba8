#include "collector/analysis/growth.h"

#include <algorithm>
#include <map>

#include "collector/analysis/selection.h"

namespace hperf::analysis {
namespace {

constexpr size_t kMostGrown = 5;
// Of the largest growth. Times differ a little in every function.
constexpr Amount kLeastShareOfGrowth = 0.05;

const MetricDefinition* own_part_of(const MetricDefinition* metric) {
  if (metric->source == Source::kSamples) return metric->adds_up() ? metric : find_definition("cpu-self-ns");
  return metric->key == "total-ns" || metric->key == "wall-ns" ? find_definition("self-ns") : metric;
}

std::vector<bool> at_or_below(const Profile& profile, const std::vector<Index>& roots) {
  std::vector<bool> functions(profile.functions.size(), roots.empty()), nodes, frames;
  const std::vector<bool> is_root = mask_of(profile, roots);
  const auto descend = [&](const auto& steps, std::vector<bool>& inside) {
    for (const auto& step : steps) {
      inside.push_back(is_root[step.function] || (step.parent != kNone && inside[step.parent]));
      if (inside.back()) functions[step.function] = true;
    }
  };
  descend(profile.tree.nodes, nodes);
  descend(profile.unwound.frames, frames);
  return functions;
}

}  // namespace

std::vector<Growth> find_growth(const Gauge& before, const Gauge& after, const MetricDefinition& metric,
                                const std::vector<Index>& roots) {
  const Quantity own{*own_part_of(&metric)};
  if (!own.metric.adds_up() && own.metric.aggregation != Aggregation::kOfFunction) return {};
  const std::vector<bool> wanted = at_or_below(after.profile(), roots);
  std::map<std::string_view, size_t> places;
  FunctionGroups now, then;
  for (Index at = 0; at < std::ssize(wanted); ++at) {
    const Function& function = after.profile().functions[at];
    if (!wanted[at] || is_runtime_frame(function)) continue;
    const size_t place = places.try_emplace(function.name, now.size()).first->second;
    now.resize(places.size());
    now[place].push_back(at);
  }
  then.resize(now.size());
  for (Index at = 0; at < std::ssize(before.profile().functions); ++at) {
    const auto place = places.find(before.profile().functions[at].name);
    if (place != places.end()) then[place->second].push_back(at);
  }

  const std::vector<Value> is = after.of_groups(now, own), was = before.of_groups(then, own);
  std::vector<Growth> grown;
  for (size_t at = 0; at < now.size(); ++at) {
    if (is[at].known() && was[at].known() && is[at].amount > was[at].amount)
      grown.push_back({display_name(after.profile().functions[now[at][0]]), was[at].amount, is[at].amount});
  }
  const auto size = [](const Growth& growth) { return growth.after - growth.before; };
  std::ranges::stable_sort(grown, std::greater(), size);
  keep_top(grown, kMostGrown);
  while (!grown.empty() && size(grown.back()) < kLeastShareOfGrowth * size(grown[0])) grown.pop_back();
  return grown;
}

}  // namespace hperf::analysis
