// A thread's calling-context tree, with one node a call path, and its functions: finding them, making them, and adding
// finished calls to them.
#pragma once

#include "agent/calls/shadow_frame.h"
#include "agent/recording/recording.h"

namespace hperf::agent {

inline format::Function& function_of(const format::Node& node) { return *record_at<format::Function>(node.function); }

inline uint64_t node_id(const format::Node* parent, uintptr_t function, uintptr_t site) {
  return mix(mix(0, node_key(function, site)), reinterpret_cast<uintptr_t>(parent));
}

class ContextTree {
 public:
  void start(Arena& arena, format::Thread& thread);
  // Gives back the indexes and its share of the limit on paths. Calls after this get new nodes, which the collector
  // merges with the old.
  void release();
  // For a new recording.
  static void reset_process_count();

  void ignore_patterns() { unfiltered_ = true; }

  format::Node* root() { return &root_; }

  format::Function* function_at(uintptr_t address, format::CodeAddress site);
  format::Function* scope_named(std::string_view name);

  // The child of `parent` for this call, if it has that key. Else null.
  [[gnu::always_inline]] format::Node* keyed_child(const format::Node* parent, const HookCall& call, uint64_t key) {
    RecentChild& recent = recent_[call.site / 4 % std::size(recent_)];
    if (recent.parent == parent && recent.node->key == key) return recent.node;
    format::Node* node = nodes_.find(node_id(parent, call.function, call.site));
    if (node == nullptr || node->key != key) return nullptr;
    recent = {parent, node};
    return node;
  }
  // By the address of its name, so only a guess.
  format::Node* recent_scope(const format::Node* parent, const char* name) {
    const RecentChild& recent = recent_by_name(name);
    return recent.parent == parent ? recent.node : nullptr;
  }
  void note_recent_scope(const format::Node* parent, const char* name, format::Node& node) {
    recent_by_name(name) = {parent, &node};
  }
  // Null past the limit on nodes, or for want of room.
  format::Node* child(format::Node& parent, uint64_t id, format::Function& function);
  // `caller` is a Function, or none.
  format::Node* flat_node(format::Ref caller, format::Function& function);
  // The length of the longest path.
  size_t height() const { return height_; }
  // From now on, all its calls are timed and look whether they are nested: see recursion.h.
  void mark_recursive(format::Function& function);
  format::NodeExtra* extra_of(format::Node& node) {
    return node.extra != 0 ? record_at<format::NodeExtra>(node.extra) : add_extra(node);
  }

  // Counts `weight` calls of this length in the function's latencies.
  void add_latency(const format::Node& node, format::Ticks duration, format::Overhead overhead, uint64_t weight);
  static void add_extremes(format::Node& node, format::Ticks duration, format::Overhead overhead);

  // How many calls that are not excluded lie on the path, this one included.
  static uint32_t depth_below(const format::Node& node) { return node.depth + ((node.flags & format::kExcluded) == 0); }

 private:
  // By hook site alone, so that finding it waits for no hash.
  struct RecentChild {
    const format::Node* parent;
    format::Node* node;
  };

  RecentChild& recent_by_name(const char* name) {
    return recent_[reinterpret_cast<uintptr_t>(name) % std::size(recent_)];
  }
  bool is_excluded(const format::Node& parent, const format::Function& function) const;
  format::Function* publish(uint64_t id, Placed<format::Function> function);
  format::Node* add_node(const format::Node& parent, format::Function& function, uint8_t flags);
  format::Node* add_child(format::Node& parent, format::Function& function);
  void link_new_nodes();
  void watch_nesting(format::Node& node);
  format::NodeExtra* add_extra(format::Node& node);

  format::Node root_;
  bool unfiltered_;
  uint32_t node_count_;
  uint32_t recursive_count_;
  size_t height_;
  Arena* arena_;
  format::Thread* thread_;
  RecentChild recent_[256];
  IdMap<format::Node*> nodes_;
  IdMap<format::Function*> functions_;
  IdMap<format::Ref> same_function_;  // leads from a function to one of its nodes, and from each to the next
  format::Ref newest_linked_;
};

}  // namespace hperf::agent
