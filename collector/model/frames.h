// Stacks that were found by unwinding. Whatever is recorded with one, such as an allocation, names it by a Stack.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "collector/model/call_tree.h"
#include "collector/model/function.h"
#include "collector/support/key_index.h"

namespace hperf {
inline namespace model {

struct Frame {
  Index parent = kNone;  // The caller, which comes first.
  Index function = kNone;
  Index file = kNone;  // In FrameTable::files.
  int32_t line = 0;    // 0 if unknown.
  bool inlined = false;
};

struct FrameTable {
  std::vector<Frame> frames;
  std::vector<std::string> files;
};

struct Stack {
  // In a ThreadProfile: the row of the innermost instrumented call, if any. In a Profile: the node that has the costs.
  Index node = kNone;
  Index frame = kNone;  // The innermost of a chain.
  // If so, the chain's outermost frame is the instrumented call itself. If not, the chain is the whole stack.
  bool instrumented = false;
};

// Adds chains to a tree, as nodes with no costs: below their instrumented call, or else from the root. Siblings may
// then share a function, until the tree is merged into a TreeBuilder.
class StackGrafter {
 public:
  StackGrafter(CallTree& tree, const FrameTable& table) : tree_(tree), frames_(table.frames) {}

  // The node of the stack's innermost frame. With no frame, that is `stack.node`.
  Index graft(const Stack& stack);
  // For a stack below an instrumented call: that call's node or, if a function on the way had lost its hooks, its node.
  Index owner_of(const Stack& stack, const std::vector<Function>& functions);

 private:
  CallTree& tree_;
  const std::vector<Frame>& frames_;
  KeyIndex grafted_;  // Pairs of a stack's node and a frame.
  std::vector<Index> nodes_;
  std::vector<Index> chain_;
};

}  // namespace model
}  // namespace hperf
