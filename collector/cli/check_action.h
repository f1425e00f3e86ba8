// What `hperf check` does, apart from how its arguments are parsed.
#pragma once

#include <string>
#include <vector>

#include "collector/analysis/source_budgets.h"
#include "collector/cli/reading_actions.h"

namespace hperf::cli {

struct CheckRequest : ReadingRequest {
  std::vector<std::string> budgets;
  std::vector<std::string> budget_files;
  std::vector<std::string> baselines;
  std::string max_growth;
  bool all_runs = false;
  bool no_source_budgets = false;
  analysis::SourceChoice sources;
  std::vector<std::string> allowed_signals;
  bool allow_incomplete = false;
  Suppressions suppressions;
};

// Whether every budget was kept. If none was breached, but part of the run or of its source is missing, it throws
// InputError.
bool run_check(const CheckRequest& request);

// The options that change a run's figures, which a summary must share with the check that it is the baseline of.
std::vector<std::string> shaping_options(const input::LoadOptions& load, std::vector<std::string> suppressions);

}  // namespace hperf::cli
