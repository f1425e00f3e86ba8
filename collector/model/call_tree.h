#pragma once

#include <cstddef>
#include <cstdint>
#include <unordered_map>
#include <vector>

namespace hperf {

// A position in one of the model's vectors.
using Index = int32_t;
inline constexpr Index kNone = -1;

struct HeapCosts {
  int64_t allocs = 0;
  int64_t alloc_bytes = 0;
  int64_t leaks = 0;  // Still allocated at the end, the runtime's buffers included.
  int64_t leaked_bytes = 0;
  int64_t peak_bytes = 0;  // Live at the peak of the largest process.
  int64_t temporaries = 0;

  HeapCosts& operator+=(const HeapCosts& other);
};

// Everything but `total_ns` leaves callees out.
struct Costs {
  int64_t calls = 0;
  int64_t total_ns = 0;
  int64_t self_ns = 0;
  HeapCosts heap;
  bool estimated = false;  // Some calls were counted but not timed.
  bool callee_estimated = false;

  // Self time is what the callees' totals leave.
  bool self_estimated() const { return estimated || callee_estimated; }
  Costs& operator+=(const Costs& other);
};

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
  std::unordered_map<uint64_t, Index> children_;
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

// For each node, whether no ancestor has its function. Only these count towards a function's total time.
std::vector<bool> outermost_nodes(const CallTree& tree);

// The nodes of some functions, flagged by index, that lie below no other such node.
std::vector<Index> topmost_nodes(const CallTree& tree, const std::vector<bool>& functions);

// The costs of each of `function_count` functions, with time in recursion counted once.
std::vector<Costs> costs_by_function(const CallTree& tree, size_t function_count);

// Functions from the root down to `node`.
std::vector<Index> path_to(const CallTree& tree, Index node);

// The tree with what lies below `max_depth` frames summed into one last node of the function `deeper`.
CallTree limit_depth(const CallTree& tree, size_t max_depth, Index deeper);

}  // namespace hperf
