#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collector/analysis/budgets.h"
#include "collector/model/profile.h"

namespace hperf::analysis {

struct CheckResult {
  Budget budget;
  std::string subject;  // Empty for the whole run.
  Value value;
  double allowed = 0;
  Value baseline;

  bool breached() const {
    return budget.metric.worse == Worse::kMore ? value.amount > allowed : value.amount < allowed;
  }
};

// A wildcard gives one result for each name that it matches. As in `hperf report`, what the standard library spends
// counts for its caller. Throws InputError for a budget that matches nothing or whose figure was not measured.
std::vector<CheckResult> check_budgets(const std::vector<Budget>& budgets, const Profile& profile,
                                       const Profile* baseline);

int64_t count_breaches(const std::vector<CheckResult>& results);

}  // namespace hperf::analysis
