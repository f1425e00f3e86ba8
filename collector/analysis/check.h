#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "collector/analysis/budgets.h"
#include "collector/model/profile.h"

namespace hperf {

struct CheckResult {
  Budget budget;
  std::string subject;  // Empty for the whole run.
  int64_t value = 0;
  double allowed = 0;
  std::optional<int64_t> baseline;
  bool estimated = false;  // Some calls that it rests on were not timed.

  bool breached() const { return static_cast<double>(value) > allowed; }
};

// A wildcard gives one result for each name that it matches. As in `hperf report`, what the standard library spends
// counts for its caller. Throws InputError for a budget that matches nothing or whose figure was not measured.
std::vector<CheckResult> check_budgets(const std::vector<Budget>& budgets, const Profile& profile,
                                       const Profile* baseline);

int64_t count_breaches(const std::vector<CheckResult>& results);

}  // namespace hperf
