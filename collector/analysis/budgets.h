#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collector/analysis/metrics.h"
#include "collector/model/profile.h"
#include "collector/support/line_file.h"

namespace hperf {

struct Budget {
  std::string subject;           // A function, a scope or a wildcard. Empty for the whole run.
  std::vector<Index> functions;  // Those under a comment in the source. If empty, `subject` is looked up.
  std::string metric;
  Unit unit = Unit::kCount;
  double limit = 0;
  bool growth = false;  // The limit is a share of the baseline's value, on top of it.
  std::string origin;
};

// Reads "[FUNCTION] METRIC=LIMIT...". Throws InputError.
std::vector<Budget> parse_budgets(const Rule& rule);

struct SourceBudgets {
  std::vector<Budget> budgets;
  std::vector<std::string> unreadable_files;
};

// Finds "// hperf: budget_ns=50000" and its like in the source files of the user's functions.
// Throws InputError for one that stands above no function that ran.
SourceBudgets find_source_budgets(const Profile& profile);

}  // namespace hperf
