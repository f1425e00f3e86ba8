#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collector/model/metric_table.h"
#include "collector/model/profile.h"
#include "collector/support/line_file.h"

namespace hperf::analysis {

struct Budget {
  std::string subject;           // A function, a scope or a wildcard. Empty for the whole run.
  std::vector<Index> functions;  // Those under a comment in the source. If empty, `subject` is looked up.
  MetricDefinition metric;
  bool with_callees = false;  // Written as "total-allocs".
  double limit = 0;
  bool growth = false;  // The limit is the share of the baseline's value by which it may get worse.
  std::string origin;

  std::string metric_name() const { return (with_callees ? "total-" : "") + std::string(metric.name()); }
};

// Reads "[FUNCTION] METRIC=LIMIT...", where a metric may be one of the run's counters. Throws InputError.
std::vector<Budget> parse_budgets(const Rule& rule, const Profile& profile);

struct SourceBudgets {
  std::vector<Budget> budgets;
  std::vector<std::string> unreadable_files;
};

// Finds "// hperf: budget_ns=50000" and its like in the source files of the user's functions.
// Throws InputError for one that stands above no function that ran.
SourceBudgets find_source_budgets(const Profile& profile);

}  // namespace hperf::analysis
