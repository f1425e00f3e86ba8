#include "collector/input/frame_merger.h"

#include "collector/report/limits.h"

namespace hperf::input {

std::vector<Index> FrameMerger::add(const FrameTable& table, const std::vector<Index>& functions) {
  std::vector<Index> files;
  files.reserve(table.files.size());
  for (const std::string& file : table.files) files.push_back(files_(report::bounded_name(file)));
  std::vector<Index> frames;
  frames.reserve(table.frames.size());
  for (Frame frame : table.frames) {
    if (frame.parent != kNone) frame.parent = frames[frame.parent];
    if (frame.file != kNone) frame.file = files[frame.file];
    frame.function = functions[frame.function];
    const auto [entry, added] = places_.try_emplace(
        {frame.parent, frame.function, frame.file, frame.line, frame.inlined}, static_cast<Index>(frames_.size()));
    if (added) frames_.push_back(frame);
    frames.push_back(entry->second);
  }
  return frames;
}

}  // namespace hperf::input
