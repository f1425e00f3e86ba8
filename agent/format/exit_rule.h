// How the hooks treat a call path's next calls. It is one word, so that the exit hook decides with one comparison.
#pragma once

#include <cstdint>

#include "agent/format/units.h"

namespace hperf::format {

// A new rule times every call, and sends every exit down the slow path.
class alignas(uint32_t) ExitRule {
 public:
  // Calls of these lengths end on the fast path: they change neither min nor max, have a short latency bucket and are
  // not for the timeline.
  static constexpr ExitRule fast_between(Ticks shortest, Ticks end) { return {shortest, end - shortest}; }
  // So many calls are only counted.
  static constexpr ExitRule untimed_for(uint32_t calls) { return {0, -calls}; }
  static constexpr uint32_t kLongGap = 1024;
  static constexpr ExitRule untimed_for_long() { return untimed_for(kLongGap); }

  constexpr ExitRule() = default;

  // Both readings of the clock wait for earlier work: see agent/calls/fence_policy.h.
  constexpr ExitRule with_fences(bool fenced) const { return with_flags(fenced, watches_nesting()); }
  // For a function that recursion has been folded through. Its exits look for an outer call.
  constexpr ExitRule watching_nesting(bool watches) const { return with_flags(has_fences(), watches); }
  constexpr bool has_fences() const { return shortest_ >= kFencedAndWatching; }
  constexpr bool has_flags() const { return (shortest_ & kFlags) != 0; }

  constexpr bool is_fast_for(Ticks duration) const { return is_fast_without_flags(duration + (shortest_ & kFlags)); }
  // Shorter forms, for a rule whose flags are known.
  constexpr bool is_fast_without_flags(Ticks duration) const { return duration - shortest_ < count_; }
  // False for one that also watches for nesting.
  constexpr bool is_fast_with_only_fences(Ticks duration) const {
    return is_fast_without_flags(duration + kOnlyFenced);
  }
  constexpr bool is_never_fast() const { return count_ == 0; }

  constexpr uint32_t untimed_calls_left() const { return is_untimed() ? -static_cast<int16_t>(count_) : 0; }
  // Returns whether the call that is being entered goes untimed.
  constexpr bool take_untimed_turn() {
    if (!is_untimed()) return false;
    ++count_;
    return true;
  }

 private:
  // The flags are added to the shortest duration. kOnlyFenced is the largest, so that a duration which is moved by it
  // lies beyond the range of any other rule.
  static constexpr Ticks kOnlyWatching = 0x4000, kFencedAndWatching = 0x8000, kOnlyFenced = 0xc000;
  static constexpr Ticks kFlags = 0xc000;

  constexpr ExitRule(uint64_t shortest, uint64_t count)
      : shortest_(static_cast<uint16_t>(shortest)), count_(static_cast<uint16_t>(count)) {}
  constexpr bool watches_nesting() const { return has_flags() && (shortest_ & kFlags) != kOnlyFenced; }
  constexpr ExitRule with_flags(bool fenced, bool watches) const {
    const Ticks flags = fenced ? (watches ? kFencedAndWatching : kOnlyFenced) : (watches ? kOnlyWatching : 0);
    return {(shortest_ & ~kFlags) | flags, count_};
  }
  constexpr bool is_untimed() const { return static_cast<int16_t>(count_) < 0; }

  uint16_t shortest_ = 0;  // of the fast durations; also kFlags
  uint16_t count_ = 0;     // how many durations are fast or, below 0, how many calls go untimed
};

}  // namespace hperf::format
