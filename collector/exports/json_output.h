// What the commands print with --json. docs/reports.md lists the keys.
#pragma once

#include <string>
#include <vector>

#include "collector/analysis/check.h"
#include "collector/analysis/diff.h"
#include "collector/analysis/heap_sites.h"
#include "collector/analysis/hot_lines.h"
#include "collector/analysis/leaks.h"
#include "collector/analysis/slow_calls.h"
#include "collector/model/profile.h"
#include "collector/support/output_file.h"

namespace hperf::exports {

std::string summary_json(const Profile& profile, const std::vector<Index>& functions,
                         const std::vector<analysis::HotLine>* lines = nullptr, const Summary* as_baseline = nullptr);
std::string waits_json(const Profile& profile);
std::string slow_json(const Profile& profile, const analysis::SlowCalls& slow);
// Each site has a stack, so these can be far larger than the profile.
void write_heap_json(const Profile& profile, const std::vector<analysis::SiteGroup>& groups,
                     const analysis::ExcusedLeaks& excused, OutputFile& out);
void write_growth_json(const Profile& after, const std::vector<analysis::SiteGrowth>& grown, OutputFile& out);
std::string diff_json(const analysis::Diff& diff);
std::string check_json(const std::vector<analysis::CheckResult>& results);

// Any bytes as a quoted JSON string, in ASCII.
std::string ascii_json_string(const std::string& text);

}  // namespace hperf::exports
