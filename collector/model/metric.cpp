#include "collector/model/metric.h"

#include <algorithm>

#include "collector/model/cpu.h"
#include "collector/support/error.h"
#include "collector/support/text.h"

namespace hperf {
inline namespace model {
namespace {

MetricDefinition operand_named(std::string_view key) {
  const MetricDefinition* row = find_definition(key);
  return row != nullptr ? *row : counter_definition(key);
}

// For a metric of the table that the run lacks.
[[noreturn]] void refuse_unmeasured(const MetricDefinition& metric, std::string_view name) {
  std::string cause = "it did not record that";
  if (metric.source == Source::kHeap && metric.in_every_report) cause = "it did not record the heap";
  if (metric.key.starts_with("lost-")) cause = "not every process was searched for lost blocks";
  if (metric.source == Source::kSamples) cause = "it was not sampled";
  if (metric.source == Source::kWaits) cause = "it did not record waits";
  if (metric.source == Source::kCounters) {
    std::vector<std::string> counters;
    for (const std::string_view key : metric.is_counter() ? decltype(metric.operands){metric.key} : metric.operands) {
      if (!key.empty() && operand_named(key).is_counter()) counters.emplace_back(key);
    }
    cause = "that needs HPERF_COUNTERS=" + join(counters, ",");
  }
  throw InputError("this run has no " + std::string(name) + ", because " + cause);
}

}  // namespace

Metric::Metric(const MetricDefinition& definition, const Profile& profile) : MetricDefinition(definition) {
  if (formula != nullptr) {
    for (const std::string_view operand : operands)
      available_ &= operands_.emplace_back(operand_named(operand), profile).available();
    if (!available_ && of_function != nullptr && has_waits(profile)) {
      available_ = true;
      formula = nullptr;
      source = Source::kWaits;
      aggregation = Aggregation::kOfFunction;
      listing = Listing::kOnRequest;
    }
  } else if (source == Source::kSamples || source == Source::kWaits) {
    available_ = source == Source::kSamples ? is_sampled(profile) : has_waits(profile);
  } else if (is_counter()) {
    counter_ = counter_index(profile, key);
    available_ = counter_ != kNone;
    multiplexed_ = available_ && profile.counters[counter_].multiplexed;
  } else {
    available_ = (source != Source::kHeap || profile.heap) && !profile.unrecorded.contains(key);
  }
  if (of_single_calls != nullptr && !profile.raw) hook_ns_ = hook_ns(profile);
  if (of_run != nullptr) of_run_ = of_run(profile);
}

bool Metric::is_estimate(const Costs& costs) const {
  return is_timed() && (includes_callees() ? costs.estimated : costs.self_estimated());
}

std::optional<Amount> Metric::amount_of(const Function& function) const {
  if (!available_) return std::nullopt;
  if (of_run != nullptr) return of_run_;
  if (of_single_calls != nullptr) return of_single_calls(function);
  if (formula != nullptr) {
    const std::optional<Amount> first = operands_[0].amount_of(function), second = operands_[1].amount_of(function);
    return first && second ? formula(*first, *second) : std::nullopt;
  }
  if (of_function != nullptr)
    return of_function(function).known() ? std::optional(of_function(function).amount) : std::nullopt;
  if (stack_cost == nullptr && source != Source::kHeap && !function.timed()) return std::nullopt;
  return is_counter() ? function.counters[counter_] : field_of(function.costs);
}

Value Metric::of(const Function& function) const {
  const std::optional<Amount> amount = amount_of(function);
  if (!amount || (function.unhooked && is_timed())) return {};
  if (function.unhooked && source == Source::kCalls) return {*amount, Standing::kAtLeast, *amount};
  if (of_function != nullptr && formula == nullptr) return of_function(function);
  if (range != nullptr && function.*range)
    return Value::range(*amount, (function.*range)->low, (function.*range)->high);
  if (of_single_calls != nullptr)
    return Value::of_one_call(amount, is_estimate(function.costs) || function.total_range, hook_ns_);
  return is_of_samples() ? Value{*amount, Standing::kSampled} : Value::measured(amount, is_estimate(function.costs));
}

std::optional<Amount> Metric::rank_of(const Function& function) const {
  const bool is_self = call_cost == &CallCosts::self_ns;
  const Value value = of(function);
  const bool is_unsure = value.standing == Standing::kRange || function.unhooked;
  if (is_unsure && function.running.standing == Standing::kSampled && is_self)
    return function.running.amount + function.waiting.amount;
  if (!value.known()) return std::nullopt;
  if (value.standing != Standing::kRange) return value.amount;
  if (call_cost == &CallCosts::total_ns && function.cpu_total_ns > 0)
    return std::clamp<Amount>(function.cpu_total_ns, value.low, value.high);
  return (value.low + value.high) / 2;
}

Value Metric::own_value(const Function& function) const {
  return source == Source::kHeap && function.allocates_for_caller ? Value() : of(function);
}

int64_t Metric::of(const CallTree& tree, Index node) const {
  if (formula != nullptr)
    return static_cast<int64_t>(formula(operands_[0].of(tree, node), operands_[1].of(tree, node)).value_or(0));
  return is_counter() ? tree.counter(counter_, node) : field_of(tree.nodes[node].costs);
}

std::vector<Metric> function_metrics(const Profile& profile) {
  std::vector<Metric> metrics;
  for (const MetricDefinition& row : metric_table()) {
    if (row.source != Source::kCounters && row.describes_functions()) metrics.emplace_back(row, profile);
  }
  for (const Counter& counter : profile.counters) metrics.emplace_back(counter_definition(counter.name), profile);
  for (const MetricDefinition& row : metric_table()) {
    if (row.source != Source::kCounters || row.is_counter()) continue;
    if (Metric derived(row, profile); derived.available()) metrics.push_back(std::move(derived));
  }
  return metrics;
}

std::vector<Metric> heap_metrics(const Profile& profile) {
  std::vector<Metric> metrics = function_metrics(profile);
  std::erase_if(metrics, [](const Metric& metric) { return metric.source != Source::kHeap; });
  return metrics;
}

std::vector<Metric> path_metrics(const Profile& profile) {
  std::vector<Metric> metrics;
  for (const Metric& metric : function_metrics(profile)) {
    if (metric.adds_up() && metric.available())
      metrics.insert(metric.call_cost == &CallCosts::self_ns ? metrics.begin() : metrics.end(), metric);
  }
  return metrics;
}

std::vector<Metric> measured_path_metrics(const Profile& profile) {
  std::vector<Metric> metrics = path_metrics(profile);
  if (has_timed_calls(profile) || (!profile.heap && !is_sampled(profile))) return metrics;
  std::erase_if(metrics, [](const Metric& metric) { return metric.source == Source::kCalls || metric.is_timed(); });
  if (overall_costs(profile).samples > 0 || !profile.heap)
    std::stable_partition(metrics.begin(), metrics.end(),
                          [](const Metric& metric) { return metric.source == Source::kSamples; });
  return metrics;
}

Metric require_function_metric(const Profile& profile, std::string_view name) {
  if (name.empty()) return measured_path_metrics(profile)[0];
  std::vector<std::string> names;
  for (const Metric& metric : function_metrics(profile)) {
    if (metric.answers_to(name)) return metric;
    names.emplace_back(metric.name());
  }
  const MetricDefinition* row = find_definition(name);
  if (row != nullptr && !Metric(*row, profile).available()) refuse_unmeasured(*row, name);
  throw InputError("there is no figure \"" + std::string(name) + "\"; there are " + join(names, ", "));
}

Metric require_path_metric(const Profile& profile, std::string_view name) {
  if (name.empty()) return measured_path_metrics(profile)[0];
  std::vector<std::string> keys;
  for (const Metric& metric : path_metrics(profile)) {
    if (metric.answers_to(name)) return metric;
    keys.emplace_back(metric.key);
  }
  const MetricDefinition* row = find_definition(name);
  if (row != nullptr && row->adds_up() && !Metric(*row, profile).available()) refuse_unmeasured(*row, name);
  throw InputError("this run has no metric \"" + std::string(name) + "\"; it has " + join(keys, ", "));
}

std::vector<int64_t> inclusive_values(const CallTree& tree, const Metric& metric) {
  std::vector<int64_t> values(tree.nodes.size());
  for (Index node = static_cast<Index>(values.size()) - 1; node >= 0; --node) {
    values[node] += metric.of(tree, node);
    // Past the limit on paths, a total holds callees that have no node below it.
    if (metric.call_cost == &CallCosts::self_ns) values[node] = tree.nodes[node].costs.total_ns;
    if (tree.nodes[node].parent != kNone) values[tree.nodes[node].parent] += values[node];
  }
  return values;
}

}  // namespace model
}  // namespace hperf
