#pragma once

#include <string>
#include <vector>

#include "collector/input/load.h"

namespace hperf::cli {

// Loads what the user named: run folders or report files or, with none, the newest run under ./hperf-out/.
// Finishes abandoned recordings first, and prints the profile's warnings on stderr. Throws InputError.
Profile load_run(const std::vector<std::string>& paths, const input::LoadOptions& options);

struct SeparateRuns {
  std::vector<Profile> runs;
  std::vector<std::string> unread;  // Sentences on what ran with them or after them, and left no reports.
};

// The same, but paths that belong to different runs are kept apart. `all_runs` takes every run of each folder.
SeparateRuns load_separate_runs(const std::vector<std::string>& paths, bool all_runs,
                                const input::LoadOptions& options);

// Whether a folder or file holds a snapshot.
bool is_snapshot(const std::string& path);

// The runs to compare: two in `paths`; or the last two in one folder, by default ./hperf-out/; or lists for each side.
struct SidePaths {
  std::vector<std::string> paths;
  std::vector<std::string> before;
  std::vector<std::string> after;
  bool all_runs = false;  // Take every run of a folder, not only its newest.
};

struct Side {
  std::string name;
  std::vector<Profile> runs;
};

struct Sides {
  Side before;
  Side after;
};

Sides load_sides(const SidePaths& paths, const input::LoadOptions& options);

}  // namespace hperf::cli
