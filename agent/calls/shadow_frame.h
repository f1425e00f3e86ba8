// One open call on a thread's shadow stack: the agent's own record of what the machine's stack holds.
//
// Terms
//   machine frame   What one call instruction put on the real stack. Inlined functions and named scopes have shadow
//                   frames, but share their caller's machine frame.
//   base            A machine frame's upper end: its caller's stack pointer. Stacks grow downwards.
//   position        Orders shadow frames: the base, plus one unless the function was inlined.
//   site            The address that an enter hook returns to. It tells apart the inlined copies of a function.
//
// Exceptions and longjmp skip exit hooks, so a shadow frame is alive only while its machine frame is. A callee's
// position lies below its caller's `limit`, and that of a call made after the caller's death does not.
#pragma once

#include <cstdint>

#include "agent/base/id_map.h"
#include "agent/format/calls.h"

namespace hperf::agent {

enum FrameFlag : uint16_t {
  kScopeFrame = 1U << 0,
  kFlatFrame = 1U << 1,
  kPendingFrame = 1U << 2,  // not recorded yet: it is opened as inherited before its next recorded callee
  kIgnoredFrame = 1U << 3,  // never recorded
  kCountedFrame = 1U << 4,  // in its function's open_frames, as is every frame below it
  kInheritedFrame = 1U << 5,
  kEndedFrame = 1U << 6,       // a scope that was left from within a callee, and closes when that returns
  kJumpTargetFrame = 1U << 7,  // an inlined call that saved a place to jump back to
  kPausedFrame = 1U << 8,      // its fiber goes on later, so this is not the call's whole length
  kResumedFrame = 1U << 9,     // inherited, but with its earlier time known
  kFoldedFrame = 1U << 10,     // see recursion.h
  kOwnStartFrame = 1U << 11,   // its node's `start` is not the call's
  kNestedFrame = 1U << 12,     // counted, and within another call of its function
  kUnhookedFrame = 1U << 13,   // its exit hook may never come: see unhooking.h
};

// A frame's key is its function and the epoch. A node's also holds the site, and the one gives the other back.
constexpr uint64_t node_key(uint64_t key, uintptr_t site) { return key * 0x7feb352d ^ site; }

// It matches no fast path.
constexpr uint64_t folded_node_key(uint64_t key, uintptr_t site) { return ~node_key(key, site); }

struct ShadowFrame {
  format::Node* node;         // of a pending or ignored frame: its caller's. Of a folded one: that where it goes on
  uint64_t key;               // 0 sends the exit down the slow path
  uintptr_t limit;            // the base, plus one
  format::Node** prediction;  // where the likeliest next callee is noted
  uintptr_t call_site;        // the machine frame's return address
  format::Ticks in_callees;
  format::Overhead overhead;  // of the agent's work within the call
  format::Overhead timeable;  // the corrected time of the callees that are long enough to be timed

  // Valid only once `key` is 0, so that the fast path need not set them.
  format::Function* function;
  uint16_t flags;
  uint16_t label;                    // an index among the thread's open labels, plus one
  uint32_t levels_to_target;         // of a folded frame: down to the one that holds its node
  format::Node* leaf;                // of a folded frame: the node that counts it
  format::Overhead folded_overhead;  // the part of `overhead` from while it was suspended
  format::Ticks waited;
  format::Ticks earlier;  // what a scope or a fiber's call spent on other paths, less the hooks' share
  format::Ticks started;  // with kOwnStartFrame
  uintptr_t site;         // for a scope, the Text of its name

  bool has(unsigned flag) const { return key == 0 && (flags & flag) != 0; }
  uintptr_t hook_site() const { return key == 0 ? site : node_key(key, node->key); }
  format::Ticks start() const { return has(kOwnStartFrame) ? started : node->start; }
  format::Node& counting_node() const { return has(kFoldedFrame) ? *leaf : *node; }
  uintptr_t base() const { return limit - 1; }
};

// The agent has worked for so long while this was the innermost call.
[[gnu::always_inline]] inline void add_agent_time(ShadowFrame& frame, format::Overhead time) {
  frame.overhead += time;
  frame.node->agent_time += time;
}

// Field by field: gcc clears a whole frame with `rep stos`, which takes longer than a hook.
[[gnu::always_inline]] inline void start_slow_frame(ShadowFrame& frame, format::Function* function, uintptr_t site,
                                                    uint16_t flags) {
  frame.key = 0;
  frame.function = function;
  frame.site = site;
  frame.flags = flags;
  frame.label = 0;
  frame.waited = frame.earlier = frame.folded_overhead = 0;
}

// What a hook is told, and where it was called from.
struct HookCall {
  uintptr_t function;
  uintptr_t call_site;
  uintptr_t site;  // the hook's own return address
  uintptr_t sp;    // the stack pointer there

  // gcc jumps to the exit hook with the frame already gone.
  bool is_tail_call() const { return site == call_site; }
};

// A node that matches no call, and a prediction that always names it.
inline constinit format::Node g_no_node{};
inline format::Node* g_no_prediction = &g_no_node;

}  // namespace hperf::agent
