#include "collector/analysis/call_lines.h"

#include <algorithm>
#include <tuple>

namespace hperf::analysis {

CallLines find_call_lines(const Profile& profile, const std::vector<Index>& callees) {
  if (callees.empty()) return {};
  const std::vector<Frame>& frames = profile.unwound.frames;
  std::vector<int64_t> cpu_ns(frames.size());
  for (const Sample& sample : profile.samples) cpu_ns[sample.frame] += sample.cpu_ns;
  const std::vector<bool> is_wanted = mask_of(profile, callees);
  std::map<std::tuple<Index, Index, Index, int32_t>, int64_t> by_place;
  for (size_t at = frames.size(); at-- > 0;) {
    const Frame& callee = frames[at];
    if (callee.parent != kNone) cpu_ns[callee.parent] += cpu_ns[at];
    for (Index above = callee.parent; above != kNone && is_wanted[callee.function]; above = frames[above].parent) {
      const Frame& caller = frames[above];
      if (caller.file != kNone && caller.line != 0)
        by_place[{caller.function, callee.function, caller.file, caller.line}] += cpu_ns[at];
      if (!is_plumbing(profile.functions[caller.function])) break;
    }
  }
  std::vector<std::pair<decltype(by_place)::key_type, int64_t>> places(by_place.begin(), by_place.end());
  std::ranges::stable_sort(places, std::greater(), &decltype(places)::value_type::second);
  CallLines lines;
  for (const auto& [place, ns] : places) {
    const auto [caller, callee, file, line] = place;
    lines[{caller, callee}].push_back({caller, profile.unwound.files[file], line});
  }
  return lines;
}

}  // namespace hperf::analysis
