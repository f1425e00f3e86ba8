#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "collector/analysis/budgets.h"
#include "collector/analysis/gauge.h"
#include "collector/analysis/growth.h"
#include "collector/analysis/program_code.h"

namespace hperf::analysis {

struct CheckResult {
  Budget budget;
  std::string subject;  // Empty for the whole run.
  Value value;
  double allowed = 0;
  Value baseline;
  bool idle = false;          // The program has the function, but no run shows it.
  std::vector<Growth> grown;  // For a breach of growth by the run or by a function's callees: who grew most.

  bool breached() const {
    return !idle && (budget.metric.worse == Worse::kMore ? value.amount > allowed : value.amount < allowed);
  }
};

// Budgets in comments refer to one run's functions, so each run has its own.
struct CheckedRun {
  std::unique_ptr<Gauge> gauge;
  std::unique_ptr<ProgramCode> code;
  std::vector<Budget> budgets;
};

// A wildcard gives one result for each name that it matches. Of several runs on a side the worst counts or, for a
// figure that varies by chance, the median. Throws InputError for a budget that matches nothing or was not measured.
std::vector<CheckResult> check_budgets(const std::vector<CheckedRun>& runs,
                                       const std::vector<std::unique_ptr<Gauge>>& baselines);

int64_t count_breaches(const std::vector<CheckResult>& results);

}  // namespace hperf::analysis
