#include "collector/analysis/worthy_files.h"

#include <algorithm>
#include <set>

#include "collector/analysis/selection.h"
#include "collector/model/cpu.h"
#include "collector/symbols/symbolizer.h"

namespace hperf::analysis {

std::vector<Index> leaders_of_worthy_files(const Profile& profile) {
  constexpr double kWorthyShare = 0.05;
  if (!is_sampled(profile)) return {};
  // A function that is only ever inlined is likely to be tiny, and hooks would ruin it.
  std::vector<bool> is_called(profile.functions.size());
  for (const Frame& frame : profile.unwound.frames)
    is_called[frame.function] = is_called[frame.function] || !frame.inlined;
  const double least_ns = kWorthyShare * static_cast<double>(overall_costs(profile).cpu_self_ns);
  std::vector<Index> leaders;
  std::set<std::string> files;
  for (const Index index : select_functions(profile, {.sort = "cpu-total"})) {
    const Function& function = profile.functions[index];
    if (static_cast<double>(function.cpu_total_ns) <= least_ns) break;
    if (is_called[index] && !function.system && !function.file.empty() && files.insert(function.file).second)
      leaders.push_back(index);
  }
  return leaders;
}

Exclusions exclude_other_files(const Profile& profile, const std::vector<Index>& leaders) {
  std::set<std::string> modules, files;
  for (const Index leader : leaders) modules.insert(profile.functions[leader].module);
  for (const std::string& module : modules) files.merge(symbols::compiled_files_of(module));
  for (const Function& function : profile.functions) {
    if (!function.system && !function.file.empty()) files.insert(function.file);
  }

  Exclusions exclusions;
  const auto exclude = [&](const std::string& part) {
    const auto holds_it = [&](Index leader) { return profile.functions[leader].file.find(part) != std::string::npos; };
    const bool is_safe = std::ranges::none_of(leaders, holds_it);
    if (is_safe) exclusions.files.push_back(part);
    return is_safe;
  };
  for (const char* folder : kSystemFolders) exclude(folder);
  const bool without_headers = exclude(".h");
  std::set<std::string> taken;
  for (const std::string& file : files) {
    const std::string name = plain_end(file, ".+-"), path = plain_end(file, ".+-/");
    if ((without_headers && name.find(".h") != std::string::npos) || taken.contains(name)) continue;
    if (exclude(name)) {
      taken.insert(name);
    } else if (path.size() > name.size() + 1 && !exclude("/" + name)) {
      exclude(path.substr(path.rfind('/', path.size() - name.size() - 2) + 1));  // With its folder.
    }
  }
  return exclusions;
}

}  // namespace hperf::analysis
