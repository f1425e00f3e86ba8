#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "collector/model/costs.h"
#include "collector/model/index.h"
#include "collector/support/key_index.h"

namespace hperf {
inline namespace model {

struct Node {
  Index parent = kNone;
  Index function = kNone;
  Costs costs;
};

// One node a call path. A parent comes before its children, so no walk needs recursion: go forwards to pass
// something down and backwards to sum something up. Allocations made with no instrumented function on the stack
// hang on their unwound stack, in nodes with no calls and no time.
struct CallTree {
  std::vector<Node> nodes;
  std::vector<std::vector<int64_t>> counters;  // [index in Profile::counters][node]: self values.

  int64_t counter(size_t which, Index node) const { return which < counters.size() ? counters[which][node] : 0; }
};

// Grows a tree in which siblings differ in function.
class TreeBuilder {
 public:
  Index child(Index parent, Index function);  // Finds or adds it.
  Costs& costs(Index node) { return tree_.nodes[node].costs; }
  void add_counter(size_t which, Index node, int64_t value);
  // Adds the costs and counters of a node of another tree.
  void add(Index node, const CallTree& from, Index from_node);
  // Adds a whole tree, and tells where each of its nodes went.
  std::vector<Index> merge(const CallTree& other);

  size_t size() const { return tree_.nodes.size(); }
  CallTree& tree() { return tree_; }
  CallTree take();

 private:
  CallTree tree_;
  KeyIndex paths_;  // Pairs of a parent and a function, numbered as the nodes are.
};

// The children of every node, and of kNone the roots, as linked lists in the order of `nodes`.
class Children {
 public:
  explicit Children(const CallTree& tree);
  Index first(Index parent) const { return first_[parent + 1]; }
  Index next(Index node) const { return next_[node]; }
  std::vector<Index> of(Index parent) const;

 private:
  std::vector<Index> first_;
  std::vector<Index> next_;
};

// Depth first: `enter(node)` before a node's children and `leave(node)` after them.
template <typename Enter, typename Leave>
void walk(const CallTree& tree, Enter enter, Leave leave) {
  const Children children(tree);
  for (Index node = children.first(kNone); node != kNone;) {
    enter(node);
    Index next = children.first(node);
    for (; next == kNone && node != kNone; node = tree.nodes[node].parent) {
      leave(node);
      next = children.next(node);
    }
    node = next;
  }
}

// For each node, whether no ancestor has its function.
std::vector<bool> outermost_nodes(const CallTree& tree);

// The one rule for what each node gives to its function's total, `Costs::outermost_ns`: all of its time, or none
// if it is inside another call of the function. Past the limit on paths, a row below "[paths not kept]" comes with only
// the time that no other row of its function holds, so the rule stays exact. Everything else only adds these up.
void set_outermost_times(CallTree& tree);

// The nodes of some functions, flagged by index, that lie below no other such node.
std::vector<Index> topmost_nodes(const CallTree& tree, const std::vector<bool>& functions);

// The costs of each of `function_count` functions. Their `total_ns` is the sum of their nodes' `outermost_ns`.
std::vector<Costs> costs_by_function(const CallTree& tree, size_t function_count);

// Functions from the root down to `node`.
std::vector<Index> path_to(const CallTree& tree, Index node);

// The tree with what lies below `max_depth` frames summed into one last node of the function `deeper`.
CallTree limit_depth(const CallTree& tree, size_t max_depth, Index deeper);

}  // namespace model
}  // namespace hperf
