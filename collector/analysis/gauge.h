// Measures one run for budgets.
#pragma once

#include <string>
#include <vector>

#include "collector/analysis/budgets.h"
#include "collector/model/summary.h"

namespace hperf::analysis {

// What the standard library spends counts for its caller, and excused leaks count for nothing. An empty group costs 0,
// if the run could have measured it.
class Gauge {
 public:
  virtual ~Gauge() = default;

  virtual const Profile& profile() const = 0;
  virtual Value of_run(const Quantity& quantity) const = 0;
  // May throw InputError, with the reason why a value cannot be known.
  virtual std::vector<Value> of_groups(const FunctionGroups& groups, const Quantity& quantity) const = 0;
};

class RunGauge : public Gauge {
 public:
  // `profile` must outlive it. `suppressions` are those of `excuse_leaks`.
  RunGauge(const Profile& profile, const std::vector<std::string>& suppressions);

  const Profile& profile() const override { return whole_; }
  Value of_run(const Quantity& quantity) const override;
  std::vector<Value> of_groups(const FunctionGroups& groups, const Quantity& quantity) const override;

  // The figures of the run and of each function, for a summary.
  Summary summarize() const;

 private:
  const Profile& whole_;
  Profile folded_;
  Heap heap_;
  Function run_;
  bool has_unhooked_;
};

class SummaryGauge : public Gauge {
 public:
  // `summary` must outlive it.
  explicit SummaryGauge(const Summary& summary) : summary_(summary) {}

  const Profile& profile() const override { return summary_.profile; }
  Value of_run(const Quantity& quantity) const override;
  std::vector<Value> of_groups(const FunctionGroups& groups, const Quantity& quantity) const override;

 private:
  Value of_group(const std::vector<Index>& functions, const Quantity& quantity) const;

  const Summary& summary_;
};

}  // namespace hperf::analysis
