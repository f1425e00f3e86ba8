#include "collector/analysis/caveats.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

#include "collector/analysis/gaps.h"
#include "collector/analysis/overview.h"
#include "collector/symbols/shown_name.h"

namespace hperf::analysis {
namespace {

// With fewer, a side's functions may just have been renamed.
constexpr int64_t kFunctionsThatMarkAProgram = 2;

std::set<std::string> programs_of(const std::vector<Profile>& runs) {
  std::set<std::string> names;
  for (const Profile& run : runs) {
    if (const std::string& path = first_process(run).program; !path.empty())
      names.insert(symbols::short_location(path, 0));
  }
  return names;
}

bool shares_no_function(const Diff& diff) {
  int64_t before = 0, after = 0;
  for (const FunctionDiff& row : diff.functions) {
    const Function& function = row.function;
    if (function.system || function.kind == FunctionKind::kMarker || function.name == "main") continue;
    if (row.in_before && row.in_after) return false;
    // A few samples see a few functions by chance, and a stripped one changes its name with every build.
    if (function.timed() || function.line != 0) ++(row.in_before ? before : after);
  }
  return std::min(before, after) >= kFunctionsThatMarkAProgram;
}

std::set<int64_t> statuses_of(const std::vector<Profile>& runs) {
  std::set<int64_t> statuses;
  for (const Profile& run : runs) {
    const ProcessEnding& ending = first_process(run).ending;
    if (ending.kind == EndingKind::kExit && ending.status) statuses.insert(*ending.status);
  }
  return statuses;
}

void add_side(const char* name, const std::vector<Profile>& runs, const std::set<int64_t>& others_statuses,
              std::vector<std::string>& caveats) {
  for (size_t at = 0; at < runs.size(); ++at) {
    const std::string run = runs.size() == 1 ? fmt::format("The run {}", name) : fmt::format("Run {} {}", at + 1, name);
    const auto say = [&](const std::string& sentence) {
      if (caveats.empty() || caveats.back() != sentence) caveats.push_back(sentence);
    };
    for (const Gap& gap : find_gaps(runs[at])) {
      if (gap.extent == Extent::kSumsWithCallees) continue;
      say(fmt::format("{} {}: {}.", run, gap.signal.empty() ? "is incomplete" : "was cut short", gap.sentence));
    }
    const Process& first = first_process(runs[at]);
    const int64_t status = first.ending.kind == EndingKind::kExit ? first.ending.status.value_or(0) : 0;
    if (status != 0 && !others_statuses.contains(status))
      say(fmt::format("{} may have failed: {} {}.", run, process_title(first), describe_ending(first.ending)));
  }
}

}  // namespace

std::vector<std::string> find_caveats(const std::vector<Profile>& before, const std::vector<Profile>& after,
                                      const Diff& diff) {
  std::vector<std::string> caveats;
  const std::set<std::string> earlier = programs_of(before), later = programs_of(after);
  if (!earlier.empty() && !later.empty() && earlier != later) {
    caveats.push_back(fmt::format("These are different programs: {} before, and {} after.", fmt::join(earlier, " and "),
                                  fmt::join(later, " and ")));
  } else if (shares_no_function(diff)) {
    caveats.emplace_back("These seem to be different programs: they have no function in common but main.");
  }
  add_side("before", before, statuses_of(after), caveats);
  add_side("after", after, statuses_of(before), caveats);
  return caveats;
}

}  // namespace hperf::analysis
