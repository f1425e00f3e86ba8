#include "agent/recording/recording_clock.h"

#include <algorithm>

#include "agent/base/memory.h"
#include "agent/recording/recording.h"

namespace hperf::agent {

void RecordingClock::start(bool use_cycles) {
  uses_cycles_ = use_cycles;
  first_ = take_anchor();
}

format::Anchor RecordingClock::take_anchor() const {
  if (uses_cycles_) return take_cycle_anchor();
  const uint64_t now_ns = read_clock_ns(CLOCK_MONOTONIC);
  return {now_ns, now_ns};
}

void RecordingClock::describe(format::Header& header) {
  header.clock = uses_cycles_ ? kCycleClock : format::Clock::kMonotonic;
  header.first_anchor = first_;
  header.start = now();
  writing_ = false;
  add_anchor();
}

void RecordingClock::add_anchor() {
  if (!atomic_replace(writing_, false, true)) return;
  const format::Anchor anchor = take_anchor();
  const uint32_t count = header().anchor_count + 1;
  header().anchors[count % 2] = anchor;
  store_release(header().anchor_count, count);

  const format::Ticks elapsed = anchor.ticks - first_.ticks;
  ticks_per_ms_ = scale(elapsed, 1'000'000, std::max<uint64_t>(anchor.monotonic_ns - first_.monotonic_ns, 1));
  store_relaxed(next_anchor_, anchor.ticks + elapsed);
  store_release(writing_, false);
}

}  // namespace hperf::agent
