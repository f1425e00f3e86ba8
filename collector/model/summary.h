// What a summary, the JSON of `hperf report`, keeps of a run so that it can be the baseline of budgets.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "collector/model/profile.h"

namespace hperf {
inline namespace model {

// By a metric's key, or by "total-" and the key for one of the heap with callees. Nothing if it was not measured.
using Figures = std::map<std::string, std::optional<double>, std::less<>>;

struct Summary {
  struct Gap {
    std::string sentence;
    std::string signal;
  };

  Profile profile;               // Only the names and places of its functions.
  std::vector<Figures> figures;  // For each of them. In writing, only those that differ from its row.
  Figures of_run;
  bool lists_all_functions = true;
  std::vector<std::string> options;  // Those that shaped the figures.
  std::vector<Gap> gaps;
};

}  // namespace model
}  // namespace hperf
