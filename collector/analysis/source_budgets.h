// Budgets that stand in comments, such as "// hperf: budget_ns=50000".
#pragma once

#include <string>
#include <vector>

#include "collector/analysis/budgets.h"
#include "collector/analysis/program_code.h"

namespace hperf::analysis {

struct SourceChoice {
  std::vector<std::string> folders;  // Where to look for files that have moved.
  std::vector<std::string> ignored;  // Parts of paths, with wildcards.
};

struct SourceBudgets {
  std::vector<Budget> budgets;
  std::vector<std::string> unreadable_files;  // Functions of theirs ran.
  std::vector<std::string> remarks;           // On what else may hold budgets.
};

// Throws InputError for a comment that cannot be enforced.
SourceBudgets find_source_budgets(const Profile& profile, ProgramCode& code, const SourceChoice& choice);

}  // namespace hperf::analysis
