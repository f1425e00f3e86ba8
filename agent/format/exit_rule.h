// How the hooks treat a call path's next calls. It is one word, so that the exit hook decides with one comparison.
#pragma once

#include <cstdint>

#include "agent/format/units.h"

namespace hperf::format {

// A new rule times every call, and sends every exit down the slow path.
class ExitRule {
 public:
  // Calls of these lengths end on the fast path: they change neither min nor max, have a short latency bucket and are
  // not for the timeline.
  static constexpr ExitRule fast_between(Ticks shortest, Ticks end) {
    return ExitRule((end - shortest) << 16 | shortest);
  }
  // So many calls are only counted.
  static constexpr ExitRule untimed_for(uint32_t calls) { return ExitRule(-calls << 16); }
  static constexpr uint32_t kLongGap = 1024;
  static constexpr ExitRule untimed_for_long() { return untimed_for(kLongGap); }

  constexpr ExitRule() = default;

  // The exit first waits for the call's work to finish. Without that a call of 100 ns seems a quarter shorter, and with
  // it each call costs 10 ns more, so it is for the paths whose calls are long enough to be timed.
  constexpr ExitRule waiting_for_work(bool waits) const { return ExitRule(word_ | (waits ? kWaits : 0)); }
  constexpr bool waits_for_work() const { return (word_ & kWaits) != 0; }
  constexpr ExitRule once_it_has_waited() const { return ExitRule(word_ - kWaits); }

  // Not for a rule that still has to wait.
  constexpr bool is_fast_for(Ticks duration) const { return duration - (word_ & 0xffff) < word_ >> 16; }
  constexpr bool is_never_fast() const { return word_ >> 16 == 0; }

  constexpr uint32_t untimed_calls_left() const { return is_untimed() ? -(static_cast<int32_t>(word_) >> 16) : 0; }
  // Returns whether the call that is being entered goes untimed.
  constexpr bool take_untimed_turn() {
    if (!is_untimed()) return false;
    word_ += 1 << 16;
    return true;
  }

 private:
  static constexpr uint32_t kWaits = 0x8000;

  constexpr explicit ExitRule(uint64_t word) : word_(static_cast<uint32_t>(word)) {}
  constexpr bool is_untimed() const { return static_cast<int32_t>(word_) < 0; }

  // The low half: the shortest fast duration, and kWaits. The high half: how many durations are fast or, below 0, how
  // many calls go untimed.
  uint32_t word_ = 0;
};

}  // namespace hperf::format
