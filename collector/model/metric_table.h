// What each metric is. Reports, tables, --sort, diff, check, the exports, the page and the help all read this table.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

#include "collector/model/costs.h"
#include "collector/model/function.h"
#include "collector/model/value.h"

namespace hperf {
inline namespace model {

struct Profile;

// What must have been recorded.
enum class Source : uint8_t { kCalls, kTimes, kHeap, kCounters, kSamples, kWaits };

// How the values of parts make that of the whole.
enum class Aggregation : uint8_t {
  kSum,          // Each path has its own part, and parts add up.
  kShareOfPeak,  // Likewise, but only within one process.
  kWithCallees,  // Time in recursion counts once.
  kSingleCalls,  // It comes from the durations of a function's calls.
  kOfFunction,   // It is worked out for each function, and paths have none.
  kQuotient,     // It comes from the sums of its operands.
  kWholeRun,     // It has no parts.
};

enum class Worse : uint8_t { kMore, kLess };

// Which tables show it unasked. JSON, CSV, --sort and budgets always have it.
enum class Listing : uint8_t { kEverywhere, kOutsideDiffs, kOnRequest };

struct MetricDefinition {
  std::string_view key;  // In JSON and exports. Options and budgets also take it without "-ns".
  std::string_view synonym;
  Unit unit = Unit::kCount;
  Source source = Source::kCalls;
  Aggregation aggregation = Aggregation::kSum;
  Worse worse = Worse::kMore;
  Listing listing = Listing::kEverywhere;

  std::string_view label;  // As in a sentence. It stands in for each of the next four that is empty.
  std::string_view run_label;
  std::string_view counter_heading;  // In the terminal's table of counters.
  std::string_view page_heading;
  std::string_view graph_title;
  std::string_view description;

  // The value is one of: a recorded field, which is a column of the report's tree or sites;
  int64_t CallCosts::*call_cost = nullptr;
  int64_t HeapCosts::*heap_cost = nullptr;
  bool in_every_report = false;
  // a sum over the stacks of samples or waits;
  int64_t StackCosts::*stack_cost = nullptr;
  // a function of the distribution of calls, of the function's sums, or of the run;
  std::optional<int64_t> (*of_single_calls)(const Function&) = nullptr;
  Value (*of_function)(const Function&) = nullptr;  // With a formula: for a run that lacks its operands.
  int64_t (*of_run)(const Profile&) = nullptr;
  // a formula on the metrics or counters with these keys; or else the counter with its own key.
  std::array<std::string_view, 2> operands;
  std::optional<Amount> (*formula)(Amount, Amount) = nullptr;
  // Where the hooks' cost drowns it.
  std::optional<TimeRange> Function::*range = nullptr;

  std::string_view name() const { return key.ends_with("-ns") ? key.substr(0, key.size() - 3) : key; }
  std::string_view or_label(std::string_view text) const { return text.empty() ? label : text; }
  bool answers_to(std::string_view word) const {
    return word == key || word == name() ||
           (!synonym.empty() && (word == synonym || word == synonym.substr(0, synonym.size() - 3)));
  }
  bool is_recorded() const { return call_cost != nullptr || heap_cost != nullptr; }
  bool is_counter() const { return source == Source::kCounters && formula == nullptr; }
  bool adds_up() const { return aggregation == Aggregation::kSum || aggregation == Aggregation::kShareOfPeak; }
  bool includes_callees() const {
    return aggregation == Aggregation::kWithCallees || aggregation == Aggregation::kSingleCalls;
  }
  bool describes_functions() const { return aggregation != Aggregation::kWholeRun; }
  bool describes_runs() const { return aggregation != Aggregation::kSingleCalls; }
  // Whether it is read only in timed calls. It then differs from run to run, and has the profiler's cost taken out.
  bool is_timed() const { return source == Source::kTimes || source == Source::kCounters; }
};

std::span<const MetricDefinition> metric_table();

// By key or name, in either case. Null if the table has none.
const MetricDefinition* find_definition(std::string_view name);

// The table's row, or one that refers to `name`.
MetricDefinition counter_definition(std::string_view name);

}  // namespace model
}  // namespace hperf
