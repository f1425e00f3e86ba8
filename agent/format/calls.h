// A thread's functions and its calling-context tree.
#pragma once

#include <bit>
#include <cstdint>

#include "agent/format/exit_rule.h"
#include "agent/format/units.h"

namespace hperf::format {

// Durations fall into eight buckets an octave: the exponent and top mantissa bits of `duration + 8`.
struct LatencyBucket {
  uint64_t calls;
  // Summed over those calls: their callees' hooks and the agent's slow paths, without `inside`. For calls
  // that are long enough to be timed, also how far they are below the bucket's middle.
  Overhead overhead;
};

inline constexpr uint32_t kShortBuckets = 79;
inline constexpr uint32_t kBucketsPerRow = 40;
inline constexpr uint32_t kLongRows = 9;

constexpr uint32_t latency_bucket(Ticks duration) {
  const int octave = 60 - std::countl_zero(duration + 8);
  return octave * 8 + (((duration + 8) >> octave) & 7);
}

// The shortest duration of a bucket.
constexpr Ticks latency_bucket_start(uint32_t bucket) { return (Ticks{8 + bucket % 8} << (bucket / 8)) - 8; }

constexpr Overhead latency_bucket_middle(uint32_t bucket) {
  return (latency_bucket_start(bucket) + latency_bucket_start(bucket + 1) - 1) * kOverheadPerTick / 2;
}

// A corrected time below this is within the hooks' error. No call's is below those of its callees that reach it.
inline constexpr uint64_t kShortestTimeableNs = 40;

struct LatencyRow {
  LatencyBucket buckets[kBucketsPerRow];
};

// One thread may hold several records of one function.
struct Function {
  Ref previous;
  Ref scope_name;       // Text. Set for a named scope, which has no addresses
  CodeAddress address;  // as the hook got it: in a program that is not PIE, this may be a stub for a library's function
  CodeAddress site;     // the return address of an enter hook, within the function or one that inlined it
  uint32_t open_frames : 31;  // private: of those that are counted
  uint32_t is_recursive : 1;  // private: one of its calls has been suspended
  Ref long_rows[kLongRows];   // LatencyRow or none; row r starts at bucket kShortBuckets + r * kBucketsPerRow
  LatencyBucket no_bucket;    // private: slot 0
  LatencyBucket short_buckets[kShortBuckets];
};

enum NodeFlag : uint8_t {
  // Filtered out, and never timed. Its callees and allocations belong to the nearest ancestor that is not excluded.
  kExcluded = 1U << 0,
  // Past the limit on paths: sums a function's calls from NodeExtra::flat_caller on all the paths that were not kept.
  // It
  // has no parent and no children, `total` leaves out calls made while the function was open already, and self time is
  // in its NodeExtra.
  kFlat = 1U << 1,
  // The open call began before recording did, and is not in `calls`. It adds to `total` but not to `min` and `max`.
  kOpenInherited = 1U << 2,
  // Some calls were not timed: see NodeExtra.
  kPartlyTimed = 1U << 3,
  // A recursive call that went on in the ancestor NodeExtra::folded_into. That has its time, callees and allocations,
  // and this only its calls, min and max. The nodes between the two collect no time meanwhile.
  kFolded = 1U << 4,
  kWithinRecursion = 1U << 5,  // private: some function is on its path twice
};

// Node::start of an open call that is not being timed.
inline constexpr Ticks kOpenUntimed = 1;

// A short call that is in its node's totals, and gets into its bucket when the node's next call ends. A store whose
// address depends on the clock just read would stall the program, where loads may not pass such stores.
struct DeferredCall {
  uint32_t word;

  constexpr uint32_t slot() const { return word & 0xff; }  // the bucket plus one; 0 for no call
  constexpr Overhead overhead() const { return static_cast<int32_t>(word) >> 8; }
};

// One call path. Siblings may share a function, since each place that inlined it has a node. A parent is older than its
// children, so reading the list from its head never finds a child ahead of its parent in time.
//
// Self time is `total` less the children's and less NodeExtra::spilled. Its overhead is `agent_time`, plus `inside` for
// each timed call, plus `outside` or `untimed` for each call of a child.
struct alignas(kUnit) Node {
  // All that the hooks touch on their fast path is in this first cache line.
  Node* first_child;   // private: the likeliest first callee
  uint64_t key;        // private
  Node* next_sibling;  // private: the likeliest next callee of its parent
  uint64_t calls;
  Ticks total;      // of the timed calls that have ended
  Ticks start;      // of the open call, or 0
  int32_t buckets;  // private
  DeferredCall deferred;
  uint32_t frame_size;  // private: from the enter hook's stack pointer up to the call's position
  ExitRule exit_rule;

  Ref previous;
  Ref parent;  // none for a root
  Ref function;
  Ref extra;       // NodeExtra or none
  uint32_t depth;  // ancestors that are not excluded
  uint8_t flags;
  uint8_t fence_score;  // private
  uint16_t level;       // private: all its ancestors, up to UINT16_MAX
  Ticks min;            // UINT64_MAX until a timed call has ended
  Ticks max;
  Overhead min_overhead;  // as in LatencyBucket, of the shortest call
  Overhead max_overhead;  // what takes `max` down to the call that is longest without its overhead
  Overhead agent_time;    // what the hooks cost beyond the calibration while this was the innermost call
};

// What few nodes need.
struct NodeExtra {
  // Calls made from here into flat nodes: their time and whole overhead, and the start of the open one or 0.
  Ticks spilled;
  Overhead spilled_overhead;
  Ticks spill_start;

  // A flat node's self time, the overhead within that, and the overhead within its `total`.
  Ticks flat_self;
  Overhead flat_self_overhead;
  Overhead flat_total_overhead;

  // With kPartlyTimed: each untimed call took about `sample_ticks / timed_samples`, less `inside`.
  uint64_t untimed_calls;  // with those that the node's exit rule has yet to let pass
  uint64_t timed_samples;
  Ticks sample_ticks;
  Ticks sampled_from;  // private

  // With cpu-time: the part of the self time during which the thread was not running.
  Ticks waiting;
  Ticks waiting_in_agent;  // the part of that which is in Node::agent_time too
  // Self values. Like time, they hold `counter_inside` for each call and `counter_outside` for each call of a child.
  uint64_t counters[kMaxCounters];

  // Since layout 2.
  Ref flat_caller;  // Function, or none
  Ref folded_into;  // Node
  // With recursion folded: what to add to `total` for the node's part in its function's total, and the overhead within
  // that. It is of no use if an ancestor is of the same function.
  int64_t total_change;
  Overhead total_overhead_change;
  Ticks suspended_since;  // or 0; the time from then on is to be added too
};

// A place in the code that has called a function. The process lists each once.
struct CallPlace {
  Ref previous;
  uint32_t is_inlined;
  CodeAddress function;
  CodeAddress return_address;  // of the call or, if that was inlined, of its enter hook
};

static_assert(sizeof(Node) == 128 && sizeof(Function) == 21 * kUnit);
static_assert(latency_bucket(latency_bucket_start(kShortBuckets)) == kShortBuckets);

}  // namespace hperf::format
