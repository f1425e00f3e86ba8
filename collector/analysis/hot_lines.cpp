#include "collector/analysis/hot_lines.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace hperf::analysis {

std::vector<HotLine> hot_lines(const Profile& profile, bool fold) {
  const std::vector<Frame>& frames = profile.unwound.frames;
  const auto has_line = [](const Frame& frame) { return frame.file != kNone && frame.line != 0; };
  std::vector<Index> shown_as(frames.size());  // Itself or a caller, or kNone.
  for (Index at = 0; at < std::ssize(frames); ++at) {
    const bool is_shown = !fold || (has_line(frames[at]) && !is_runtime_frame(profile.functions[frames[at].function]));
    shown_as[at] = is_shown ? at : frames[at].parent != kNone ? shown_as[frames[at].parent] : kNone;
  }

  std::vector<HotLine> lines;
  std::map<std::tuple<Index, Index, int32_t>, size_t> rows;
  for (const Sample& sample : profile.samples) {
    const Frame& frame = frames[shown_as[sample.frame] != kNone ? shown_as[sample.frame] : sample.frame];
    const Index file = has_line(frame) ? frame.file : kNone;
    const int32_t line = has_line(frame) ? frame.line : 0;
    const auto [row, is_new] = rows.try_emplace({frame.function, file, line}, lines.size());
    if (is_new) lines.push_back({{frame.function, file != kNone ? profile.unwound.files[file] : "", line}});
    lines[row->second].cpu_ns += sample.cpu_ns;
    lines[row->second].samples += sample.count;
    lines[row->second].stacks.push_back(static_cast<Index>(&sample - profile.samples.data()));
  }
  std::ranges::stable_sort(lines, std::greater(), &HotLine::cpu_ns);
  return lines;
}

}  // namespace hperf::analysis
