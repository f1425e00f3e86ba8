#include "collector/page/node_finder.h"

namespace hperf::page {

NodeFinder::NodeFinder(const Profile& profile) : frames_(profile.unwound.frames) {
  paths_.reserve(profile.tree.nodes.size());
  for (const Node& node : profile.tree.nodes) paths_.add(KeyIndex::pair(node.parent, node.function));
}

Index NodeFinder::child(Index parent, Index function) const {
  const uint32_t node = paths_.find(KeyIndex::pair(parent, function));
  return node == kNoIndex ? parent : static_cast<Index>(node);
}

Index NodeFinder::of_stack(const Stack& stack) const {
  if (!stack.instrumented) return stack.node;
  std::vector<Index> below;
  for (Index at = stack.frame; at != kNone && frames_[at].parent != kNone; at = frames_[at].parent)
    below.push_back(frames_[at].function);
  Index node = stack.node;
  for (; !below.empty(); below.pop_back()) node = child(node, below.back());
  return node;
}

Index NodeFinder::of_path(const std::vector<Index>& functions) const {
  Index node = kNone;
  for (const Index function : functions) node = child(node, function);
  return node;
}

}  // namespace hperf::page
