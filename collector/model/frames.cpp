#include "collector/model/frames.h"

namespace hperf {
inline namespace model {

Index StackGrafter::graft(const Stack& stack) {
  Index above = stack.node;
  for (Index frame = stack.frame; frame != kNone; frame = frames_[frame].parent) {
    if (stack.instrumented && frames_[frame].parent == kNone) break;
    if (const uint32_t known = grafted_.find(KeyIndex::pair(stack.node, frame)); known != kNoIndex) {
      above = nodes_[known];
      break;
    }
    chain_.push_back(frame);
  }
  for (; !chain_.empty(); chain_.pop_back()) {
    tree_.nodes.push_back({above, frames_[chain_.back()].function});
    for (std::vector<int64_t>& column : tree_.counters) column.push_back(0);
    above = static_cast<Index>(tree_.nodes.size()) - 1;
    grafted_.add(KeyIndex::pair(stack.node, chain_.back()));
    nodes_.push_back(above);
  }
  return above;
}

Index StackGrafter::owner_of(const Stack& stack, const std::vector<Function>& functions) {
  Index frame = stack.frame;
  while (frame != kNone && !functions[frames_[frame].function].unhooked) frame = frames_[frame].parent;
  return graft({stack.node, frame, true});
}

}  // namespace model
}  // namespace hperf
