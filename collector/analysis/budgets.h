#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "collector/model/metric_table.h"
#include "collector/model/profile.h"
#include "collector/support/line_file.h"

namespace hperf::analysis {

// What a budget can limit.
struct Quantity {
  MetricDefinition metric;
  bool with_callees = false;  // Written as "total-allocs".

  std::string metric_name() const { return (with_callees ? "total-" : "") + std::string(metric.name()); }
  std::string key() const { return (with_callees ? "total-" : "") + std::string(metric.key); }
};

struct Budget : Quantity {
  std::string subject;  // A function, a scope or a wildcard. Empty for the whole run.
  double limit = 0;
  bool growth = false;  // The limit is the share of the baseline's value by which it may get worse.
  std::string origin;

  // A comment in the source stands for these functions of the profile or, if none ran, for these of its ProgramCode.
  bool in_source = false;
  std::vector<Index> functions;
  std::vector<Index> idle_functions;
};

// The table's, and the run's counters.
std::vector<Quantity> quantities_of(const Profile& profile);

// Whether it is a spelling of one of the table's metrics, as `budget_p99_ns` is.
bool names_a_quantity(std::string_view word);

// Reads "[FUNCTION] METRIC=LIMIT...", where a metric may be one of the run's counters. Throws InputError.
std::vector<Budget> parse_budgets(const Rule& rule, const Profile& profile);

}  // namespace hperf::analysis
