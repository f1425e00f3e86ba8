// One open call on a thread's private stack.
#pragma once

#include <array>
#include <cstdint>

#include "agent/base/id_map.h"
#include "agent/format/calls.h"

namespace hperf {

enum FrameFlag : uint16_t {
  kScopeFrame = 1U << 0,
  kFlatFrame = 1U << 1,
  kPendingFrame = 1U << 2,  // not recorded yet: it is opened as inherited before its next recorded callee
  kIgnoredFrame = 1U << 3,  // never recorded
  kMarkedFrame = 1U << 4,   // counted in its function's open_frames
  kInheritedFrame = 1U << 5,
  kEndedFrame = 1U << 6,       // a scope that was left from within a callee, and closes when that returns
  kJumpTargetFrame = 1U << 7,  // an inlined call that saved a place to jump back to
  kPausedFrame = 1U << 8,      // its fiber goes on later, so this is not the call's whole length
  kResumedFrame = 1U << 9,     // inherited, but with its earlier time known
};

constexpr uint64_t node_key(uint64_t frame_key, uintptr_t site) { return frame_key * 0x7feb352d ^ site; }

// Exceptions and longjmp skip exit hooks, so a frame is alive only while its machine frame is. A *position* orders
// frames on the machine's stack: the machine frame's base, plus one unless the function was inlined into that frame. A
// callee's position lies below its caller's `limit`, and that of a call made after the caller's death does not.
struct Frame {
  format::Node* node;    // of a pending or ignored frame: its caller's
  uint64_t key;          // the function's address and the salt; 0 sends the exit down the slow path
  uintptr_t limit;       // the machine frame's base, plus one
  format::Node** guess;  // where the likeliest next callee is noted
  uintptr_t call_site;   // the machine frame's return address
  format::Ticks in_callees;
  format::Overhead overhead;  // of the hooks and pauses within the call

  // Set only once `key` is 0, so that the usual path need not.
  format::Function* function;
  uint16_t flags;
  uint16_t label;  // an index among the thread's open labels, plus one
  format::Ticks waited;
  format::Ticks earlier;  // what a scope or a fiber's call spent on other paths, less the hooks' share
  format::Ticks flat_start;
  uintptr_t site;  // where its enter hook returned to; a hash of the name for a scope

  bool has(unsigned flag) const { return key == 0 && (flags & flag) != 0; }
  uintptr_t hook_site() const { return key == 0 ? site : node_key(key, node->key); }
  uintptr_t base() const { return limit - 1; }
};

// What a hook is told, and where it was called from.
struct Call {
  uintptr_t function;
  uintptr_t call_site;
  uintptr_t site;  // the hook's own return address
  uintptr_t sp;    // the stack pointer there

  // gcc jumps to the exit hook with the frame already gone.
  bool is_tail_call() const { return site == call_site; }
};

// A node that matches no call, and a guess that always names it.
inline format::Node g_no_node;
inline format::Node* g_no_guess = &g_no_node;

inline uint64_t node_id(const format::Node* parent, uintptr_t function, uintptr_t site) {
  return mix(mix(0, node_key(function, site)), reinterpret_cast<uintptr_t>(parent));
}

// Node::buckets: how many buckets' lengths from the node its function's slots start. 0 if that is too far, and then no
// call of the node takes the usual path.
inline int32_t distance_to_buckets(const format::Node& node, const format::Function& function) {
  const intptr_t distance = (reinterpret_cast<intptr_t>(&function.no_bucket) - reinterpret_cast<intptr_t>(&node)) /
                            intptr_t{sizeof(format::LatencyBucket)};
  return distance == static_cast<int32_t>(distance) ? static_cast<int32_t>(distance) : 0;
}
[[gnu::always_inline]] inline format::LatencyBucket& bucket_in_slot(format::Node& node, uint32_t slot) {
  return reinterpret_cast<format::LatencyBucket*>(&node)[intptr_t{node.buckets} + slot];
}

// A table takes fewer instructions than latency_bucket.
inline constexpr auto kSlotOfDuration = [] {
  std::array<uint8_t, format::latency_bucket_start(format::kShortBuckets)> slots{};
  for (size_t duration = 0; duration < slots.size(); ++duration) slots[duration] = format::latency_bucket(duration) + 1;
  return slots;
}();
[[gnu::always_inline]] inline format::DeferredCall defer_call(format::Ticks duration, format::Overhead overhead) {
  return {kSlotOfDuration[duration] + static_cast<uint32_t>(overhead << 8)};
}

// Node::window has two 16-bit halves. The durations from `low` up to `low + span` change neither min nor max, have a
// short bucket and are not for the timeline. A `span` below 0 counts the calls that are still to go untimed.
constexpr uint32_t make_window(uint32_t low, uint32_t span) { return span << 16 | low; }
constexpr bool is_in_window(uint32_t window, format::Ticks duration) {
  return duration - (window & 0xffff) < window >> 16;
}
constexpr bool skips_timing(uint32_t window) { return static_cast<int32_t>(window) < 0; }
constexpr uint32_t span_of(uint32_t window) { return window >> 16; }
// In `low`: the exit waits for the call's work before it reads the clock. Without that a call of 100 ns seems a quarter
// shorter, and with it each call costs 10 ns more, so it is for the paths whose calls are long enough to be timed.
inline constexpr uint32_t kWaitsForWork = 0x8000;
inline constexpr uint32_t kSkipForLong = 0x80000000;

}  // namespace hperf
