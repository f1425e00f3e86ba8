#include "collector/analysis/matching.h"

#include <algorithm>
#include <tuple>
#include <unordered_map>
#include <utility>

#include "collector/symbols/shown_name.h"

namespace hperf::analysis {
namespace {

constexpr int kLoosest = 4;

// From strict to loose. A fix may well change a function's parameters or move it to another file.
std::string match_key(const Function& function, int strictness) {
  // A new lambda renumbers those after it. So they pair up in order if there are as many, and otherwise by line.
  if (const std::optional<std::string> lambda = unnumbered_lambda(function); lambda && function.line > 0)
    return *lambda + '\n' + symbols::short_location(function.file, strictness == kLoosest ? function.line : 0);
  const std::string& name = strictness < 3 ? function.signature : function.name;
  const std::string file = strictness == 0       ? function.file + '\n' + function.module
                           : strictness % 2 == 1 ? symbols::short_location(function.file, 0)
                                                 : "";
  return name + '\n' + file + (function.kind == FunctionKind::kScope ? "\nscope" : "");
}

}  // namespace

std::vector<Index> match_functions(const Profile& profile, std::vector<FunctionDiff>& rows) {
  std::vector<Index> places(profile.functions.size(), kNone);
  std::vector<bool> taken(rows.size());
  const auto in_source_order = [](const Function& a, const Function& b) {
    return std::tie(a.file, a.line, a.address) < std::tie(b.file, b.line, b.address);
  };
  for (int strictness = 0; strictness <= kLoosest; ++strictness) {
    std::unordered_map<std::string, std::pair<std::vector<Index>, std::vector<Index>>> groups;
    for (Index row = 0; row < static_cast<Index>(taken.size()); ++row) {
      if (!taken[row]) groups[match_key(rows[row].function, strictness)].first.push_back(row);
    }
    for (Index at = 0; at < static_cast<Index>(places.size()); ++at) {
      if (places[at] == kNone) groups[match_key(profile.functions[at], strictness)].second.push_back(at);
    }
    for (auto& [key, group] : groups) {
      auto& [known, found] = group;
      if (known.size() != found.size()) continue;
      std::sort(known.begin(), known.end(),
                [&](Index a, Index b) { return in_source_order(rows[a].function, rows[b].function); });
      std::sort(found.begin(), found.end(),
                [&](Index a, Index b) { return in_source_order(profile.functions[a], profile.functions[b]); });
      for (size_t at = 0; at < known.size(); ++at) {
        places[found[at]] = known[at];
        taken[known[at]] = true;
      }
    }
  }
  for (size_t at = 0; at < places.size(); ++at) {
    if (places[at] == kNone) {
      places[at] = static_cast<Index>(rows.size());
      rows.emplace_back();
    }
    rows[places[at]].function = profile.functions[at];
  }
  return places;
}

}  // namespace hperf::analysis
