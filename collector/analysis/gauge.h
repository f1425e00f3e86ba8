// Measures one run for budgets.
#pragma once

#include <string>
#include <vector>

#include "collector/analysis/budgets.h"
#include "collector/model/metric.h"

namespace hperf::analysis {

// Throws InputError for a value that was not measured.
class Gauge {
 public:
  // `title` names the run in errors.
  Gauge(const Profile& profile, std::string title);

  const Profile& profile() const { return whole_; }
  Value of_run(const Budget& budget) const;
  // What the standard library spends counts for its caller. No functions cost 0, if the run could have measured them.
  Value of_functions(const std::vector<Index>& functions, const Budget& budget) const;

 private:
  Value required(const Value& value, const Budget& budget) const;

  const Profile& whole_;
  Profile folded_;
  std::string title_;
};

}  // namespace hperf::analysis
