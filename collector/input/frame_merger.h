#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>
#include <vector>

#include "collector/model/frames.h"
#include "collector/support/interner.h"

namespace hperf::input {

// Where the functions, nodes and frames of one thread went in the sum.
struct Renumbering {
  std::vector<Index> functions;
  std::vector<Index> nodes;
  std::vector<Index> frames;

  // Of a stack that has a node.
  Stack operator()(const Stack& stack) const {
    return {nodes[stack.node], stack.frame == kNone ? kNone : frames[stack.frame], stack.instrumented};
  }
};

// Sums threads' tables of frames into one that has each chain once.
class FrameMerger {
 public:
  // Gives the new index of each frame.
  std::vector<Index> add(const FrameTable& table, const std::vector<Index>& functions);
  FrameTable take() { return {std::move(frames_), files_.texts()}; }

 private:
  std::vector<Frame> frames_;
  Interner files_;
  std::map<std::tuple<Index, Index, Index, int32_t, bool>, Index> places_;
};

}  // namespace hperf::input
