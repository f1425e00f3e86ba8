#include "collector/totals/time_stacks.h"

#include <algorithm>

namespace hperf::totals {

Stack TimeStacks::of_thread(uint32_t stack) {
  std::optional<Stack>& known = of_thread_[stack];
  if (!known) known = add(thread_.stacks[stack]);
  return *known;
}

Index TimeStacks::of_place(uint32_t place) {
  const auto [entry, is_new] = of_place_.try_emplace(place);
  if (is_new) entry->second = add(image_.capture.places[place]).frame;
  return entry->second;
}

Stack TimeStacks::of_marker(Marker marker) {
  return resolver_.add({.frames = {{image_.function_of(marker), {}, false}}});
}

// A stack ends at the innermost open call. If filters have left that out of the tree, its callers are put back.
Stack TimeStacks::add(const capture::CapturedStack& stack) {
  SourceStack& source = resolver_.resolve(stack);
  std::vector<symbols::SourceFrame>& frames = source.frames;
  const auto is_excluded = [&](uint32_t node) {
    return node != kNoIndex && capture::has_flag(thread_.nodes[node], format::kExcluded) &&
           thread_.nodes[node].callee != kNoIndex;
  };
  std::vector<symbols::SourceFrame> callers;
  const auto own_end = frames.end() - (source.row != kNone ? 1 : 0);
  for (uint32_t node = stack.node; is_excluded(node) && callers.size() < format::kMaxSiteFrames;
       node = thread_.nodes[node].parent) {
    const symbols::FunctionId function = image_.function_of(thread_.callees[thread_.nodes[node].callee]);
    if (!callers.empty() ||
        std::ranges::find(frames.begin(), own_end, function, &symbols::SourceFrame::function) == own_end)
      callers.push_back({function, {}, false});
  }
  frames.insert(own_end, callers.begin(), callers.end());
  return frames.empty() ? of_marker(Marker::kUnknownCaller) : resolver_.add(source);
}

}  // namespace hperf::totals
