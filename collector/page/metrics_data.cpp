#include <algorithm>

#include "collector/analysis/noise.h"
#include "collector/page/data.h"
#include "collector/support/text.h"

namespace hperf::page {
namespace {

const char* name_of(Unit unit) {
  switch (unit) {
    case Unit::kCount: break;
    case Unit::kNanoseconds: return "time";
    case Unit::kBytes: return "bytes";
    case Unit::kRatio: return "ratio";
    case Unit::kShare: return "percent";
  }
  return "count";
}

const char* name_of(Source source) {
  switch (source) {
    case Source::kCalls: break;
    case Source::kTimes: return "times";
    case Source::kHeap: return "heap";
    case Source::kCounters: return "counters";
    case Source::kSamples: return "samples";
    case Source::kWaits: return "waits";
  }
  return "calls";
}

Json metric_data(const MetricDefinition& metric) {
  const auto title = [&](std::string_view own) { return own.empty() ? capitalized(metric.label) : std::string(own); };
  return {{"key", metric.key},
          {"title", title(metric.page_heading)},
          {"graphTitle", title(metric.graph_title)},
          {"hint", metric.description},
          {"unit", name_of(metric.unit)},
          {"source", name_of(metric.source)},
          {"addsUp", metric.adds_up()},
          {"ofSingleCalls", metric.aggregation == Aggregation::kSingleCalls},
          {"withCallees", metric.includes_callees()},
          {"lessIsWorse", metric.worse == Worse::kLess},
          {"listed", metric.listing != Listing::kOnRequest && metric.describes_functions()},
          {"varies", analysis::varies(metric)}};
}

}  // namespace

const char* standing_name(Standing standing) {
  switch (standing) {
    case Standing::kAbsent:
    case Standing::kExact: break;
    case Standing::kEstimated: return "estimated";
    case Standing::kSampled: return "sampled";
    case Standing::kAtMost: return "atMost";
    case Standing::kAtLeast: return "atLeast";
    case Standing::kRange: return "range";
  }
  return "exact";
}

Json number_data(const Value& value, Unit unit) {
  if (!value.known()) return {};
  return is_whole(unit) ? Json(value.rounded()) : Json(static_cast<double>(value.amount));
}

Json metrics_data(const std::vector<MetricDefinition>& of_the_runs, bool cut_short) {
  std::vector<MetricDefinition> metrics(metric_table().begin(), metric_table().end());
  for (const MetricDefinition& metric : of_the_runs) {
    const auto known = std::ranges::find(metrics, metric.key, &MetricDefinition::key);
    (known != metrics.end() ? *known : metrics.emplace_back()) = metric;
  }
  // A process that did not exit never got to free its blocks.
  for (MetricDefinition& metric : metrics) {
    if (cut_short && metric.heap_cost == &HeapCosts::leaks) metric.label = "blocks still allocated";
    if (cut_short && metric.heap_cost == &HeapCosts::leaked_bytes) {
      metric.label = "bytes still allocated";
      metric.page_heading = "Still allocated";
    }
  }
  return column(metrics, metric_data);
}

}  // namespace hperf::page
