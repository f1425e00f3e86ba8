// What the reading commands print for people. `top` limits a table's rows, and 0 shows all.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collector/analysis/call_lines.h"
#include "collector/analysis/check.h"
#include "collector/analysis/diff.h"
#include "collector/analysis/heap_sites.h"
#include "collector/analysis/hot_lines.h"
#include "collector/analysis/leaks.h"
#include "collector/analysis/selection.h"
#include "collector/analysis/slow_calls.h"
#include "collector/analysis/suggest.h"
#include "collector/analysis/waits.h"
#include "collector/model/profile.h"
#include "collector/text/terminal.h"

namespace hperf::text {

struct TreeView {
  bool inverted = false;
  std::string metric;  // Empty: time or, if nothing was timed, CPU time or allocations.
  double min_percent = 1;
  int32_t max_depth = 32;
};

struct HeapView {
  analysis::Grouping grouping = analysis::Grouping::kLine;
  size_t top = 0;
  bool stacks = false;
  bool sizes = false;
};

struct SlowView {
  size_t groups = 0;
  size_t calls = 0;  // Of each group.
};

struct WaitsView {
  size_t top = 0;
  bool stacks = false;
};

void print_overview(const Profile& profile, Terminal& out);
void print_next_step(const std::string& step, Terminal& out);
void print_functions(const Profile& profile, const analysis::FunctionChoice& selection, size_t top, Terminal& out);
// Needs the threads' trees.
void print_threads(const Profile& profile, const analysis::FunctionChoice& selection, size_t top, Terminal& out);
void print_tree(const Profile& profile, const TreeView& view, Terminal& out);
void print_callers_and_callees(const Profile& profile, const std::vector<Index>& functions,
                               const analysis::CallLines& lines, const std::string& metric_name, size_t top,
                               Terminal& out);
void print_hot_lines(const Profile& profile, std::vector<analysis::HotLine> lines, size_t top, Terminal& out);
void print_waits(const Profile& profile, const WaitsView& view, Terminal& out);
void print_deadlocks(const Profile& profile, const std::vector<analysis::Deadlock>& deadlocks, Terminal& out);
void print_slow_calls(const Profile& profile, const analysis::SlowCalls& slow, const SlowView& view, Terminal& out);
void print_heap(const Profile& profile, const analysis::ExcusedLeaks& excused, const HeapView& view, Terminal& out);
void print_heap_growth(const Profile& before, const Profile& after, const HeapView& view, Terminal& out);
void print_diff(const analysis::Diff& diff, const std::string& before_name, const std::string& after_name, size_t top,
                Terminal& out);
void print_check(const std::vector<analysis::CheckResult>& results, Terminal& out);
void print_suggestion(const Profile& profile, const analysis::Suggestion& suggestion, size_t top, Terminal& out);
void print_worthy_files(const Profile& profile, const std::vector<Index>& leaders,
                        const analysis::Exclusions& exclusions, Terminal& out);

// The table of `print_functions` alone, for these functions.
void print_function_table(const Profile& profile, const std::vector<Index>& functions, const std::string& sort,
                          Terminal& out);

}  // namespace hperf::text
