// The room for a thread's open calls. The top frame is `tls.top`, and below the first call lies one for the tree's
// root.
//
// Invariant: above each frame that the slow path has pushed there is room for the tree's longest path. The fast path
// pushes without a check, which is safe because it only goes down the tree.
#pragma once

#include "agent/base/check.h"
#include "agent/calls/context_tree.h"
#include "agent/calls/hook_state.h"

namespace hperf::agent {

// The growth of each counter within a call, and room for the time that it waited.
struct FrameCounts {
  uint64_t values[format::kMaxCounters + 1];
};

class ShadowStack {
 public:
  // How far below the top an exit looks for its frame.
  static constexpr int kLongestSearch = 64;

  bool start(format::Node& root);
  // Gives back what has grown. The stack must be empty.
  void shrink();
  void release();

  const ShadowFrame* bottom() const { return frames_; }
  bool empty() const { return tls.top == frames_; }
  size_t size() const { return tls.top - frames_; }
  // Of the innermost call, as the timeline counts it.
  uint32_t depth() const;

  bool has_room_to_push(size_t tree_height = 0) const { return size() + tree_height + 1 < capacity_; }
  bool make_room_to_push(size_t tree_height) {
    while (!has_room_to_push(tree_height)) {
      if (!grow()) return false;
    }
    return true;
  }
  // By how much the open calls are deeper than their nodes.
  void add_folded_depth(int32_t depth) { folded_depth_ += depth; }
  // Null without counters.
  FrameCounts* counts_of_top() const { return counts_ != nullptr ? counts_ + size() : nullptr; }

  // Whether a callee may be looked up under the top frame's node, with no more than a check of its position.
  bool takes_predictions() const { return tls.top->prediction != &g_no_prediction; }
  // Whether the top frame is a function that shares its caller's machine frame.
  bool top_is_inlined() const {
    return size() > 1 && !tls.top->has(kScopeFrame) && tls.top[-1].limit == tls.top->limit;
  }
  void mark_jump_target();

 private:
  bool grow();

  ShadowFrame* frames_;
  FrameCounts* counts_;  // beside each frame
  size_t capacity_;
  uint32_t folded_depth_;
};

inline format::Function& function_in(const ShadowFrame& frame) {
  return frame.key == 0 ? *frame.function : function_of(*frame.node);
}

inline bool is_call_of(const ShadowFrame& frame, uintptr_t function) {
  return format::address_of(function_in(frame).address) == function;
}

// Gives the frame its slow-path fields, and a slow exit.
inline void make_slow(ShadowFrame& frame) {
  if (frame.key != 0) start_slow_frame(frame, &function_of(*frame.node), frame.hook_site(), 0);
}

// Pushes a frame that stays on its caller's node until it is opened. There must be room.
[[gnu::always_inline]] inline ShadowFrame& push_slow_frame(format::Function* function, uintptr_t site, uintptr_t limit,
                                                           uintptr_t call_site, uint16_t flags) {
  ShadowFrame& frame = tls.top[1];
  frame.node = tls.top->node;
  frame.limit = limit;
  frame.prediction = &g_no_prediction;
  frame.call_site = call_site;
  frame.in_callees = frame.overhead = frame.timeable = 0;
  start_slow_frame(frame, function, site, flags);
  tls.top = &frame;
  return frame;
}

// The fast path does not count a function's open calls. Those who need to know count the frames up to `top`, each once.
inline void count_open_frames(const ShadowStack& stack, ShadowFrame& top) {
  ShadowFrame* frame = &top;
  while (frame != stack.bottom() && !frame->has(kCountedFrame)) --frame;
  while (frame++ != &top) {
    make_slow(*frame);
    frame->flags |= frame->function->open_frames++ != 0 ? kCountedFrame | kNestedFrame : kCountedFrame;
  }
}

// Whether a counted frame below this slow one is of the same function.
inline bool has_outer_call(const ShadowFrame& frame) {
  return frame.has(kCountedFrame) ? frame.has(kNestedFrame) : frame.function->open_frames != 0;
}

}  // namespace hperf::agent
