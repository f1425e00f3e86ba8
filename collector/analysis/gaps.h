// What keeps a run from showing all that the program does.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "collector/model/metric_table.h"
#include "collector/model/profile.h"

namespace hperf::analysis {

// Which figures are spoilt.
enum class Extent : uint8_t { kEverything, kFunctions, kSumsWithCallees };

struct Gap {
  std::string sentence;
  std::string signal;            // If one ended a process.
  std::optional<Source> source;  // If it spoils only one kind of figure.
  Extent extent = Extent::kEverything;
};

// Processes that did not run to their end, and what was lost in recording or reading. A snapshot, a pause and a filter
// are the user's own choice.
std::vector<Gap> find_gaps(const Profile& profile);

}  // namespace hperf::analysis
