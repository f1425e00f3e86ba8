// From a recording's ticks to nanoseconds. Every result is bounded, whatever a damaged recording holds.
#pragma once

#include <algorithm>
#include <cstdint>

#include "agent/format/recording.h"

namespace hperf::capture {

// No figure in a report is larger, so a few of them can be added without overflow.
inline constexpr int64_t kMaxFigure = int64_t{1} << 60;

inline int64_t to_figure(double value) {
  if (!(value > 0)) return 0;
  return value < double(kMaxFigure) ? int64_t(value * 2 + 1) / 2 : kMaxFigure;  // std::llround is a call into libm
}

inline int64_t add_figures(int64_t a, int64_t b) { return std::min(a + b, kMaxFigure); }
inline int64_t bounded(uint64_t count) { return int64_t(std::min<uint64_t>(count, kMaxFigure)); }
inline uint64_t excess(uint64_t a, uint64_t b) { return a > b ? a - b : 0; }
inline double overhead_ticks(format::Overhead overhead) { return double(overhead) / format::kOverheadPerTick; }

class TimeBase {
 public:
  TimeBase() = default;
  TimeBase(const format::Anchor& first, const format::Anchor& last, int64_t wall_offset_ns)
      : origin_(first.ticks),
        origin_ns_(std::min<uint64_t>(first.monotonic_ns + uint64_t(wall_offset_ns), 4 * kMaxFigure)) {
    if (last.ticks > first.ticks && last.monotonic_ns > first.monotonic_ns) {
      ns_per_tick_ = double(last.monotonic_ns - first.monotonic_ns) / double(last.ticks - first.ticks);
    }
  }

  double ns_per_tick() const { return ns_per_tick_; }
  int64_t ns(double ticks) const { return to_figure(ticks * ns_per_tick_); }

  // Since 1970.
  int64_t wall_ns(format::Ticks moment) const {
    if (moment >= origin_) return origin_ns_ + ns(double(moment - origin_));
    return std::max<int64_t>(0, origin_ns_ - ns(double(origin_ - moment)));
  }

 private:
  format::Ticks origin_ = 0;
  int64_t origin_ns_ = 0;
  double ns_per_tick_ = 1;
};

}  // namespace hperf::capture
