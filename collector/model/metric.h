// The metrics of one profile: the table's rows and the run's counters, with the way to their values.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "collector/model/metric_table.h"
#include "collector/model/profile.h"

namespace hperf {
inline namespace model {

// A counter's metric refers to its name in the profile, which must outlive it.
class Metric : public MetricDefinition {
 public:
  Metric(const MetricDefinition& definition, const Profile& profile);

  // Whether the run recorded what it needs.
  bool available() const { return available_; }
  bool multiplexed() const { return multiplexed_; }

  // Of one function, or of a sum such as `whole_run`.
  Value of(const Function& function) const;
  // What to order functions by. For a time that has a range, that is not the guess.
  std::optional<Amount> rank_of(const Function& function) const;
  // As `of`, but absent where a zero only means that the cost counts for another function.
  Value own_value(const Function& function) const;
  Value of(const HeapCosts& costs) const { return of(Function{.costs = {{}, costs}}); }
  // A node's own part, if it `adds_up` and is available.
  int64_t of(const CallTree& tree, Index node) const;

  // Marks a sum of such parts, if some calls in it were not timed.
  Value marked(int64_t amount, bool estimated) const {
    return is_of_samples() ? Value{static_cast<Amount>(amount), Standing::kSampled}
                           : Value::measured(amount, estimated && is_timed());
  }
  bool is_estimate(const Costs& costs) const;

 private:
  int64_t field_of(const Costs& costs) const {
    return call_cost != nullptr ? costs.*call_cost : heap_cost != nullptr ? costs.*heap_cost : costs.*stack_cost;
  }
  bool is_of_samples() const { return source == Source::kSamples && unit != Unit::kCount; }
  std::optional<Amount> amount_of(const Function& function) const;

  bool available_ = true;
  bool multiplexed_ = false;
  Index counter_ = kNone;
  double hook_ns_ = 0;
  int64_t of_run_ = 0;
  std::vector<Metric> operands_;
};

// Each metric that describes functions: the table's, the requested counters, and what follows from those counters.
std::vector<Metric> function_metrics(const Profile& profile);

// Those of the heap alone.
std::vector<Metric> heap_metrics(const Profile& profile);

// The available ones that add up along paths, self time first.
std::vector<Metric> path_metrics(const Profile& profile);

// The same without those of calls, if the program is not instrumented. CPU time then comes first.
std::vector<Metric> measured_path_metrics(const Profile& profile);

// By key or name. Each throws an InputError that says what there is. No name gives the first of the measured ones.
Metric require_function_metric(const Profile& profile, std::string_view name);
Metric require_path_metric(const Profile& profile, std::string_view name);

// Each node's value with its descendants' added.
std::vector<int64_t> inclusive_values(const CallTree& tree, const Metric& metric);

}  // namespace model
}  // namespace hperf
