#include "agent/measure/meter.h"

#include "agent/platform/clock.h"
#include "agent/platform/pmu.h"

namespace hperf {

void Meter::open() {
  const CounterKind* const counters[] = {find_counter("cycles"),           find_counter("instructions"),
                                         find_counter("branches"),         find_counter("branch-misses"),
                                         find_counter("cache-references"), find_counter("cache-misses")};
  const CounterKind* const switches[] = {find_counter("context-switches")};
  counters_.open(counters);
  switches_.open(switches);
  owner_ = pthread_self();
  has_cycle_clock_ = cycle_clock_is_trusted();
  if (has_cycle_clock_) opened_ = take_cycle_anchor();
}

void Meter::close() {
  counters_.close();
  switches_.close();
}

void Meter::start() {
  switches_.read(&switches_at_start_);
  counters_.read(start_.data());
  start_[kTicks] = read_clock();
}

Sample Meter::stop() {
  Sample sample;
  sample.values[kTicks] = read_clock();
  counters_.read(sample.values.data());
  uint64_t switches = 0;
  switches_.read(&switches);
  sample.interrupted = switches != switches_at_start_;
  for (size_t i = 0; i < kQuantities; ++i) sample.values[i] -= start_[i];
  return sample;
}

const char* Meter::unit() const {
  if (has(kCycles)) return "cycles";
  if (!has_cycle_clock_) return "ns";
  return kCycleClock == format::Clock::kTsc ? "tsc" : "cntvct";
}

double Meter::ns_per_tick() const {
  if (!has_cycle_clock_) return 1;
  // Over a shorter span the error of the two anchors would show.
  constexpr uint64_t kShortestSpanNs = 1'000'000;
  format::Anchor now = take_cycle_anchor();
  while (now.monotonic_ns - opened_.monotonic_ns < kShortestSpanNs) now = take_cycle_anchor();
  return static_cast<double>(now.monotonic_ns - opened_.monotonic_ns) / static_cast<double>(now.ticks - opened_.ticks);
}

// The fences keep the measured code from overlapping the readings.
uint64_t Meter::read_clock() const {
  finish_earlier_instructions();
  const uint64_t ticks = has_cycle_clock_ ? read_ticks() : read_clock_ns(CLOCK_MONOTONIC);
  finish_earlier_instructions();
  return ticks;
}

}  // namespace hperf
