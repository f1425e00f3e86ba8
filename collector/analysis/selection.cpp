#include "collector/analysis/selection.h"

#include <algorithm>
#include <cmath>
#include <tuple>

#include "collector/analysis/names.h"
#include "collector/model/metric.h"
#include "collector/support/pattern.h"

namespace hperf::analysis {

std::vector<Index> select_functions(const Profile& profile, const FunctionChoice& selection) {
  const std::vector<Function>& functions = profile.functions;
  const bool by_name = selection.sort == "name";
  const Metric metric = require_function_metric(profile, by_name ? "" : selection.sort);
  const auto badness = [&](const Function& function) {
    const std::optional<Amount> rank = metric.rank_of(function);
    return !rank ? -HUGE_VALL : metric.worse == Worse::kMore ? *rank : -*rank;
  };
  const std::vector<Index> named =
      selection.name.empty() ? std::vector<Index>() : find_functions(profile, selection.name);
  std::vector<Index> chosen;
  std::vector<std::pair<Amount, int64_t>> weights(functions.size());
  for (size_t at = 0; at < functions.size(); ++at) {
    const Function& function = functions[at];
    if (!matches_part(selection.file, function.file)) continue;
    if (!matches_part(selection.name, function.name) && !matches_part(selection.name, display_name(function)) &&
        !std::binary_search(named.begin(), named.end(), static_cast<Index>(at)))
      continue;
    chosen.push_back(static_cast<Index>(at));
    if (!by_name) weights[at] = {badness(function), function.costs.allocs};
  }
  std::sort(chosen.begin(), chosen.end(), [&](Index a, Index b) {
    return std::tie(weights[b], functions[a].name, functions[a].signature, a) <
           std::tie(weights[a], functions[b].name, functions[b].signature, b);
  });
  return chosen;
}

}  // namespace hperf::analysis
