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

  // The exit first waits for the call's work to finish. Without that a call of 100 ns seems a quarter shorter, and with
  // it each call costs 10 ns more, so it is for the paths whose calls are long enough to be timed.
  constexpr ExitRule waiting_for_work(bool waits) const {
    return {waits && !waits_for_work() ? shortest_ | kWaits | kOnlyWaits : shortest_, count_};
  }
  // For a function that recursion has been folded through. Its exits wait too, and look for an outer call.
  constexpr ExitRule watching_nesting(bool watches) const {
    return {watches ? (shortest_ | kWaits) & ~kOnlyWaits : shortest_, count_};
  }
  constexpr bool waits_for_work() const { return (shortest_ & kWaits) != 0; }

  // For a rule that does not wait.
  constexpr bool is_fast_for(Ticks duration) const { return duration - shortest_ < count_; }
  // For one that does. The first is false if it watches for nesting.
  constexpr bool is_fast_after_waiting(Ticks duration) const { return is_fast_for(duration + kWaits + kOnlyWaits); }
  constexpr bool is_fast_after_watching(Ticks duration) const {
    return is_fast_for(duration + (shortest_ & (kWaits | kOnlyWaits)));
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
  static constexpr Ticks kWaits = 0x8000, kOnlyWaits = 0x4000;

  constexpr ExitRule(uint64_t shortest, uint64_t count)
      : shortest_(static_cast<uint16_t>(shortest)), count_(static_cast<uint16_t>(count)) {}
  constexpr bool is_untimed() const { return static_cast<int16_t>(count_) < 0; }

  uint16_t shortest_ = 0;  // of the fast durations; also kWaits and kOnlyWaits
  uint16_t count_ = 0;     // how many durations are fast or, below 0, how many calls go untimed
};

}  // namespace hperf::format
