// The parts of a page's data. collector/viewer/src/model/types.js describes their shape.
#pragma once

#include <functional>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <vector>

#include "collector/analysis/ranks.h"
#include "collector/analysis/stacks.h"
#include "collector/model/metric.h"
#include "collector/model/profile.h"
#include "collector/page/node_finder.h"
#include "collector/page/sources.h"

namespace hperf::page {

using Json = nlohmann::json;

template <typename T>
Json or_null(const std::optional<T>& value) {
  return value ? Json(*value) : Json();
}

// An array of one value for each item.
template <typename Items, typename Value>
Json column(const Items& items, Value value) {
  Json::array_t values;
  values.reserve(items.size());
  for (const auto& item : items) values.emplace_back(std::invoke(value, item));
  return values;
}

Json place_data(const std::string& file, int32_t line);
Json entry_data(const analysis::StackEntry& entry);
// Innermost first, and `cut` if it goes on.
Json stack_data(const Profile& profile, const Stack& stack);
// `names` are those that the terminal shows. No two of the short forms are alike.
Json names_data(const std::vector<const Function*>& functions, const std::vector<std::string>& names);
Json functions_data(const Profile& profile);

const char* standing_name(Standing standing);
Json number_data(const Value& value, Unit unit);
// The table of metrics and these counters, from which the page takes every name, unit and list.
Json metrics_data(const std::vector<MetricDefinition>& of_the_runs, bool cut_short);

Json spread_data(const analysis::RankSpread& spread);
Json totals_data(const Profile& profile);

// These three also ask `sources` for the lines that they name.
Json heap_data(const Profile& profile, SourceReader& sources);
Json lines_data(const Profile& profile, bool fold, SourceReader& sources);
Json waits_data(const Profile& profile, const NodeFinder& nodes, SourceReader& sources);

Json process_heap_data(const Profile& profile, const Process& process);
// Each block's life. Null unless the timelines hold every heap event of the run.
Json blocks_data(const Profile& profile);

Json samples_data(const Profile& profile, const NodeFinder& nodes);
Json threads_data(const Profile& profile, const NodeFinder& nodes);

// The whole HTML file.
std::string render_document(const Json& data);

}  // namespace hperf::page
