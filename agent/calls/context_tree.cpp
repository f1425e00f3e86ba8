#include "agent/calls/context_tree.h"

#include <algorithm>
#include <utility>

#include "agent/base/check.h"
#include "agent/calls/filter.h"
#include "agent/calls/hook_state.h"
#include "agent/calls/latency_slots.h"
#include "agent/recording/modules.h"
#include "agent/settings/settings.h"

namespace hperf::agent {
namespace {

using format::Function;
using format::Node;

uint32_t process_node_count;

// A cycle is folded into its outermost start that is near, which keeps the tree small and each folded call cheap.
constexpr int kNearLevels = 64, kFarthestLevels = 1024;

// The ancestor that a new call of `function` below `parent` would repeat, or null.
Node* repeated_ancestor(Node& parent, format::Ref function, bool excluded) {
  Node* found = nullptr;
  Node* node = parent.function != 0 ? &parent : nullptr;
  for (int level = 0; node != nullptr && level < (found != nullptr ? kNearLevels : kFarthestLevels); ++level) {
    const bool is_excluded = (node->flags & format::kExcluded) != 0;
    if (excluded && !is_excluded) break;  // its time is that ancestor's
    if (node->function == function && is_excluded == excluded) found = node;
    node = node->parent != 0 ? record_at<Node>(node->parent) : nullptr;
  }
  return found;
}

}  // namespace

bool ContextTree::is_excluded(const Node& parent, const Function& function) const {
  return depth_below(parent) >= g_settings.max_depth ||
         (g_settings.has_patterns && !unfiltered_ && function.scope_name == 0 && is_filtered_out(function.address));
}

void ContextTree::reset_process_count() { process_node_count = 0; }

void ContextTree::start(Arena& arena, format::Thread& thread) {
  arena_ = &arena;
  thread_ = &thread;
  node_count_ = 0;  // after a fork they are the parent's
  release();
}

void ContextTree::release() {
  atomic_add(process_node_count, -std::exchange(node_count_, 0));
  std::ranges::fill(recent_, RecentChild{});
  nodes_.clear();
  functions_.clear();
  same_function_.clear();
  newest_linked_ = 0;
  recursive_count_ = height_ = 0;
  root_ = {.first_child = &g_no_node, .flags = format::kExcluded};
}

Function* ContextTree::function_at(uintptr_t address, format::CodeAddress site) {
  // The module tells apart the libraries that have had one address in turn.
  const uint64_t id = mix(0, format::code_address(format::module_of(site), address));
  if (Function* known = functions_.find(id)) return known;
  const auto function = arena_->place<Function>();
  if (!function) return nullptr;
  function->address = locate(address);
  function->site = site;
  return publish(id, function);
}

Function* ContextTree::scope_named(std::string_view name) {
  const uint64_t id = hash_text(name);
  if (Function* known = functions_.find(id)) return known;
  const auto function = arena_->place<Function>();
  if (!function || (function->scope_name = shared_text(name)) == 0) return nullptr;
  return publish(id, function);
}

Function* ContextTree::publish(uint64_t id, Placed<Function> function) {
  if (!functions_.put(id, function.record)) return nullptr;
  function.publish(thread_->functions);
  return function.record;
}

Node* ContextTree::child(Node& parent, uint64_t id, Function& function) {
  const auto id_while_unloaded = [id](const Function& owner) { return mix(id, reinterpret_cast<uintptr_t>(&owner)); };
  Node* node = nodes_.find(id);
  if (node != nullptr) {
    if (&function_of(*node) == &function) return node;
    // Another library has the address now. The old one may come back.
    nodes_.put(id_while_unloaded(function_of(*node)), node);
    node = nodes_.find(id_while_unloaded(function));
  }
  if (node == nullptr) {
    if (load_relaxed(process_node_count) >= format::kMaxNodes) {
      add_note(format::kPathLimitReached);
      return nullptr;
    }
    atomic_add(process_node_count, 1);
    ++node_count_;
    node = add_child(parent, function);
  }
  return node != nullptr && nodes_.put(id, node) ? node : nullptr;
}

Node* ContextTree::add_child(Node& parent, Function& function) {
  const bool excluded = is_excluded(parent, function);
  const Node* repeated = repeated_ancestor(parent, ref_of(&function), excluded);
  const bool within_recursion = repeated != nullptr || (parent.flags & format::kWithinRecursion) != 0;
  // A plain descent is kept, since only calls with nodes of their own are seen open after a crash.
  const bool is_short_of_paths = recursive_count_ >= format::kMaxRecursiveNodes + height_ ||
                                 height_ >= format::kMaxDepth ||
                                 load_relaxed(process_node_count) > format::kMaxNodes / 2;
  Node* node = add_node(parent, function,
                        (excluded ? format::kExcluded : 0) | (within_recursion ? format::kWithinRecursion : 0));
  if (node == nullptr) return nullptr;
  recursive_count_ += within_recursion;
  node->level = std::min<int>(parent.level + 1, UINT16_MAX);
  height_ = node->level < UINT16_MAX ? std::max<size_t>(height_, node->level) : height_ + 1;
  if (function.is_recursive) watch_nesting(*node);
  if (format::NodeExtra* extra = repeated != nullptr && is_short_of_paths ? extra_of(*node) : nullptr) {
    extra->folded_into = ref_of(repeated);
    node->flags |= format::kFolded;
    add_note(format::kRecursionFolded);
  }
  return node;
}

void ContextTree::mark_recursive(Function& function) {
  function.is_recursive = 1;
  link_new_nodes();
  for (format::Ref ref = ref_of(&function); (ref = same_function_.find(mix(0, ref))) != 0;)
    watch_nesting(*record_at<Node>(ref));
}

// An interpreter has hundreds of recursive functions, and too many nodes to search for each.
void ContextTree::link_new_nodes() {
  const format::Ref linked = std::exchange(newest_linked_, thread_->nodes);
  for (format::Ref ref = thread_->nodes; ref != linked; ref = record_at<Node>(ref)->previous) {
    const uint64_t function = mix(0, record_at<Node>(ref)->function);
    const format::Ref next = same_function_.find(function);
    if ((next != 0 && !same_function_.put(mix(0, ref), next)) || !same_function_.put(function, ref))
      add_note(format::kOutOfRoom);
  }
}

void ContextTree::watch_nesting(Node& node) {
  format::NodeExtra* extra = (node.flags & (format::kExcluded | format::kFlat)) == 0 ? extra_of(node) : nullptr;
  if (extra == nullptr) return;
  extra->untimed_calls -= std::min<uint64_t>(extra->untimed_calls, node.exit_rule.untimed_calls_left());
  node.exit_rule = {};
}

Node* ContextTree::flat_node(format::Ref caller, Function& function) {
  const uint64_t id = node_id(nullptr, caller, reinterpret_cast<uintptr_t>(&function));
  if (Node* known = nodes_.find(id)) return known;
  Node* node = add_node(root_, function, format::kFlat | (is_excluded(root_, function) ? format::kExcluded : 0));
  if (node == nullptr || extra_of(*node) == nullptr) return nullptr;
  extra_of(*node)->flat_caller = caller;
  return nodes_.put(id, node) ? node : nullptr;
}

Node* ContextTree::add_node(const Node& parent, Function& function, uint8_t flags) {
  const auto node = arena_->place<Node>();
  if (!node) return nullptr;
  node->first_child = node->next_sibling = &g_no_node;
  node->buckets = distance_to_buckets(*node.record, function);
  if ((flags & format::kExcluded) != 0) node->exit_rule = format::ExitRule::untimed_for_long();
  node->parent = ref_of(&parent);
  node->function = ref_of(&function);
  node->depth = depth_below(parent);
  node->flags = flags;
  node->min = UINT64_MAX;
  node.publish(thread_->nodes);
  return node.record;
}

format::NodeExtra* ContextTree::add_extra(Node& node) {
  const auto extra = arena_->place<format::NodeExtra>();
  store_release(node.extra, extra.ref);
  return extra.record;
}

void ContextTree::add_latency(const Node& node, format::Ticks duration, format::Overhead overhead, uint64_t weight) {
  HPERF_CHECK(weight > 0);
  uint32_t index = format::latency_bucket(duration);
  if (is_timeable(duration, overhead))
    overhead += format::latency_bucket_middle(index) - duration * format::kOverheadPerTick;
  format::LatencyBucket* buckets = function_of(node).short_buckets;
  if (index >= format::kShortBuckets) {
    index = std::min(index - format::kShortBuckets, format::kLongRows * format::kBucketsPerRow - 1);
    format::Ref& row = function_of(node).long_rows[index / format::kBucketsPerRow];
    if (row == 0) row = arena_->place<format::LatencyRow>().ref;
    if (row == 0) return;
    buckets = record_at<format::LatencyRow>(row)->buckets;
    index %= format::kBucketsPerRow;
  }
  buckets[index].calls += weight;
  buckets[index].overhead += weight * overhead;
}

void ContextTree::add_extremes(Node& node, format::Ticks duration, format::Overhead overhead) {
  // A call that is long for a pause in it must not hide the one that is long by itself.
  const auto own_time = [](format::Ticks whole, format::Overhead part) {
    return std::max<format::Overhead>(whole * format::kOverheadPerTick, part) - part;
  };
  const format::Overhead longest = std::max(own_time(node.max, node.max_overhead), own_time(duration, overhead));
  node.max = std::max(node.max, duration);
  node.max_overhead = node.max * format::kOverheadPerTick - longest;
  if (duration < node.min) {
    node.min = duration;
    node.min_overhead = overhead;
  }
}

}  // namespace hperf::agent
