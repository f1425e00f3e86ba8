// The clock of the recording, and the anchors that turn its ticks into wall time.
#pragma once

#include "agent/base/atomic.h"
#include "agent/platform/clock.h"

namespace hperf::agent {

// In integers, since the program may watch or trap the floating-point flags.
inline uint64_t scale(uint64_t value, uint64_t numerator, uint64_t denominator) {
  return static_cast<uint64_t>(__uint128_t{value} * numerator / denominator);
}

class RecordingClock {
 public:
  // Takes the first anchor.
  void start(bool use_cycles);
  // Writes the choice and the anchors into a new header.
  void describe(format::Header& header);
  void add_anchor();

  bool uses_cycles() const { return uses_cycles_; }
  [[gnu::always_inline]] format::Ticks now() const {
    return uses_cycles_ ? read_ticks() : read_clock_ns(CLOCK_MONOTONIC);
  }
  // Rough at first: good for thresholds, not for results.
  format::Ticks ticks_in_microseconds(uint64_t microseconds) const { return microseconds * ticks_per_ms_ / 1000; }
  uint64_t nanoseconds_in(format::Ticks ticks) const { return scale(ticks, 1'000'000, ticks_per_ms_ | 1); }

  // A killed process leaves no last anchor, so slow paths keep one at least half as old as the run.
  void refresh_anchor(format::Ticks now) {
    if (now >= load_relaxed(next_anchor_)) [[unlikely]]
      add_anchor();
  }

 private:
  format::Anchor take_anchor() const;

  bool uses_cycles_ = false;
  bool writing_ = false;
  format::Anchor first_{};
  format::Ticks next_anchor_ = 0;
  uint64_t ticks_per_ms_ = 0;
};

inline RecordingClock g_clock;

}  // namespace hperf::agent
