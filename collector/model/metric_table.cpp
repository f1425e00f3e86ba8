#include "collector/model/metric_table.h"

#include <algorithm>

#include "collector/model/profile.h"
#include "collector/support/text.h"

namespace hperf {
inline namespace model {
namespace {

std::optional<Amount> surplus(Amount a, Amount b) { return std::max<Amount>(0, a - b); }

std::optional<Amount> quotient(Amount a, Amount b) {
  return b == 0 ? std::nullopt : std::optional<Amount>(static_cast<double>(a) / static_cast<double>(b));
}

// CSV's columns and pprof's sample types are in this order, so new rows go last.
constexpr MetricDefinition kMetrics[] = {
    {.key = "calls", .label = "calls", .call_cost = &CallCosts::calls, .in_every_report = true},
    {.key = "total-ns",
     .unit = Unit::kNanoseconds,
     .source = Source::kTimes,
     .aggregation = Aggregation::kWithCallees,
     .label = "total time",
     .page_heading = "Total",
     .description = "Wall time with callees. Recursion counts once",
     .call_cost = &CallCosts::total_ns,
     .in_every_report = true,
     .range = &Function::total_range},
    {.key = "self-ns",
     .unit = Unit::kNanoseconds,
     .source = Source::kTimes,
     .label = "self time",
     .run_label = "time in functions",
     .page_heading = "Self",
     .graph_title = "Wall time",
     .description = "Wall time in the function itself",
     .call_cost = &CallCosts::self_ns,
     .in_every_report = true,
     .range = &Function::self_range},
    {.key = "min-ns",
     .unit = Unit::kNanoseconds,
     .source = Source::kTimes,
     .aggregation = Aggregation::kSingleCalls,
     .listing = Listing::kOnRequest,
     .label = "min",
     .description = "The shortest call",
     .of_single_calls = [](const Function& function) { return function.min_ns; }},
    {.key = "max-ns",
     .unit = Unit::kNanoseconds,
     .source = Source::kTimes,
     .aggregation = Aggregation::kSingleCalls,
     .listing = Listing::kOutsideDiffs,
     .label = "max",
     .description = "The longest call",
     .of_single_calls = [](const Function& function) { return function.max_ns; }},
    {.key = "p50-ns",
     .unit = Unit::kNanoseconds,
     .source = Source::kTimes,
     .aggregation = Aggregation::kSingleCalls,
     .listing = Listing::kOutsideDiffs,
     .label = "median of single calls",
     .page_heading = "p50",
     .description = "Half of all calls took at most this long",
     .of_single_calls = [](const Function& function) { return percentile_ns(function, 0.5); },
     .range = &Function::median_range},
    {.key = "p90-ns",
     .unit = Unit::kNanoseconds,
     .source = Source::kTimes,
     .aggregation = Aggregation::kSingleCalls,
     .listing = Listing::kOnRequest,
     .label = "single calls at p90",
     .page_heading = "p90",
     .description = "90% of all calls took at most this long",
     .of_single_calls = [](const Function& function) { return percentile_ns(function, 0.9); }},
    {.key = "p99-ns",
     .unit = Unit::kNanoseconds,
     .source = Source::kTimes,
     .aggregation = Aggregation::kSingleCalls,
     .label = "single calls at p99",
     .page_heading = "p99",
     .description = "99% of all calls took at most this long",
     .of_single_calls = [](const Function& function) { return percentile_ns(function, 0.99); }},
    {.key = "allocs",
     .source = Source::kHeap,
     .label = "allocations",
     .heap_cost = &HeapCosts::allocs,
     .in_every_report = true},
    {.key = "alloc-bytes",
     .unit = Unit::kBytes,
     .source = Source::kHeap,
     .label = "allocated bytes",
     .page_heading = "Allocated",
     .description = "Bytes requested, whether freed or not",
     .heap_cost = &HeapCosts::alloc_bytes,
     .in_every_report = true},
    {.key = "leaks",
     .source = Source::kHeap,
     .listing = Listing::kOnRequest,
     .label = "leaked blocks",
     .description = "Blocks still allocated at the end",
     .heap_cost = &HeapCosts::leaks,
     .in_every_report = true},
    {.key = "leaked-bytes",
     .unit = Unit::kBytes,
     .source = Source::kHeap,
     .label = "leaked bytes",
     .page_heading = "Leaked",
     .description = "Bytes still allocated at the end",
     .heap_cost = &HeapCosts::leaked_bytes,
     .in_every_report = true},
    {.key = "peak-bytes",
     .unit = Unit::kBytes,
     .source = Source::kHeap,
     .aggregation = Aggregation::kShareOfPeak,
     .label = "peak bytes",
     .page_heading = "At peak",
     .graph_title = "Bytes at peak",
     .description = "Bytes that were live when the heap was largest",
     .heap_cost = &HeapCosts::peak_bytes,
     .in_every_report = true},
    {.key = "temporaries",
     .source = Source::kHeap,
     .listing = Listing::kOutsideDiffs,
     .label = "temporaries",
     .description = "Blocks that their thread freed before it allocated another",
     .heap_cost = &HeapCosts::temporaries,
     .in_every_report = true},
    {.key = "wall-ns",
     .unit = Unit::kNanoseconds,
     .source = Source::kTimes,
     .aggregation = Aggregation::kWholeRun,
     .label = "wall time",
     .page_heading = "Duration",
     .of_run = [](const Profile& profile) { return profile.end_ns - profile.start_ns; }},
    {.key = "cpu-time",
     .unit = Unit::kNanoseconds,
     .source = Source::kCounters,
     .label = "CPU time",
     .counter_heading = "running",
     .description = "Time on a processor, in the function itself"},
    {.key = "waiting-ns",
     .unit = Unit::kNanoseconds,
     .source = Source::kCounters,
     .label = "waiting",
     .description = "Time off the CPU, in the function itself",
     .of_function = [](const Function& function) { return function.waiting; },
     .operands = {"self-ns", "cpu-time"},
     .formula = surplus},
    {.key = "ipc",
     .unit = Unit::kRatio,
     .source = Source::kCounters,
     .aggregation = Aggregation::kQuotient,
     .worse = Worse::kLess,
     .label = "IPC",
     .description = "Instructions for each cycle",
     .operands = {"instructions", "cycles"},
     .formula = quotient},
    {.key = "branch-miss-rate",
     .unit = Unit::kShare,
     .source = Source::kCounters,
     .aggregation = Aggregation::kQuotient,
     .label = "branch miss rate",
     .counter_heading = "mispredicted",
     .operands = {"branch-misses", "branches"},
     .formula = quotient},
    {.key = "cache-miss-rate",
     .unit = Unit::kShare,
     .source = Source::kCounters,
     .aggregation = Aggregation::kQuotient,
     .label = "cache miss rate",
     .counter_heading = "cache missed",
     .operands = {"cache-misses", "cache-references"},
     .formula = quotient},
    {.key = "cpu-self-ns",
     .synonym = "cpu-ns",
     .unit = Unit::kNanoseconds,
     .source = Source::kSamples,
     .listing = Listing::kOnRequest,
     .label = "CPU time",
     .page_heading = "CPU",
     .description = "Sampled CPU time in the function itself, and in the kernel on its behalf",
     .stack_cost = &StackCosts::cpu_self_ns},
    {.key = "cpu-total-ns",
     .unit = Unit::kNanoseconds,
     .source = Source::kSamples,
     .aggregation = Aggregation::kWithCallees,
     .listing = Listing::kOnRequest,
     .label = "CPU time with callees",
     .page_heading = "CPU total",
     .description = "Sampled CPU time with callees. Recursion counts once",
     .of_function =
         [](const Function& function) {
           return Value{static_cast<Amount>(function.cpu_total_ns), Standing::kSampled};
         }},
    {.key = "samples",
     .source = Source::kSamples,
     .listing = Listing::kOnRequest,
     .label = "samples",
     .description = "Samples in the function itself",
     .stack_cost = &StackCosts::samples},
    {.key = "blocked-ns",
     .unit = Unit::kNanoseconds,
     .source = Source::kWaits,
     .listing = Listing::kOnRequest,
     .label = "blocked time",
     .page_heading = "Blocked",
     .description = "Time in the waits that the function itself began",
     .stack_cost = &StackCosts::blocked_ns},
    {.key = "running-ns",
     .unit = Unit::kNanoseconds,
     .source = Source::kWaits,
     .aggregation = Aggregation::kOfFunction,
     .listing = Listing::kOnRequest,
     .label = "running time",
     .page_heading = "Running",
     .description = "Self time less waiting or, where the clock cannot tell, sampled CPU time",
     .of_function = [](const Function& function) { return function.running; }},
};

template <typename Group>
constexpr bool has_every_field(int64_t Group::*MetricDefinition::*field) {
  return std::ranges::count_if(kMetrics, [&](const MetricDefinition& row) { return row.*field != nullptr; }) ==
         kFieldCount<Group>;
}
static_assert(has_every_field(&MetricDefinition::call_cost), "each field of CallCosts needs a row");
static_assert(has_every_field(&MetricDefinition::heap_cost), "each field of HeapCosts needs a row");
static_assert(has_every_field(&MetricDefinition::stack_cost), "each field of StackCosts needs a row");

}  // namespace

std::span<const MetricDefinition> metric_table() { return kMetrics; }

const MetricDefinition* find_definition(std::string_view name) {
  const std::string wanted = lower_case(name);
  for (const MetricDefinition& row : kMetrics) {
    if (row.answers_to(wanted)) return &row;
  }
  return nullptr;
}

MetricDefinition counter_definition(std::string_view name) {
  for (const MetricDefinition& row : kMetrics) {
    if (row.is_counter() && row.key == name) return row;
  }
  return {.key = name,
          .source = Source::kCounters,
          .label = name,
          .page_heading = name,
          .graph_title = name,
          .description = "Counted in the function itself"};
}

}  // namespace model
}  // namespace hperf
