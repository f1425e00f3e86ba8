#include "agent/heap/live_total.h"

#include <algorithm>
#include <bit>

#include "agent/heap/resident_size.h"
#include "agent/recording/recording_clock.h"

namespace hperf::agent {
namespace {

// The curve follows changes of more than this share of the peak.
constexpr int64_t kPlotStepsInPeak = 256;
constexpr int64_t kLeastPlotStep = 512;

// The first row is as long as the second.
format::CurvePoint* point_at(format::Ticks now) {
  constexpr int kFirstRowBits = 22;
  const format::Ticks elapsed = std::max(now, header().start) - header().start;
  const auto row = std::min<uint32_t>(std::bit_width(elapsed >> kFirstRowBits), format::kCurveRows - 1);
  const int point_bits = kFirstRowBits + std::max<int>(row, 1) - 1 - std::countr_zero(format::kCurveRowPoints);
  format::Ref& ref = header().heap.curve[row];
  if (load_acquire(ref) == 0) {
    const Locked locked(g_process_records.lock);
    if (locked && ref == 0) store_release(ref, g_process_records.arena.place<format::CurveRow>().ref);
    if (ref == 0) return nullptr;
  }
  return &record_at<format::CurveRow>(ref)->points[(elapsed >> point_bits) % format::kCurveRowPoints];
}

}  // namespace

void LiveTotal::reset_process() { active_threads_ = 0; }

void LiveTotal::start() {
  joined_ = active_ = true;
  atomic_raise(header().heap.most_threads, atomic_add(active_threads_, 1));
}

void LiveTotal::end() {
  joined_ = true;
  if (!active_) return;
  active_ = false;
  flush();
  atomic_add(active_threads_, -1);
}

format::Ticks LiveTotal::plot(int64_t live, int64_t change, bool alone) {
  format::ProcessHeap& heap = header().heap;
  const format::Ticks now = g_clock.now();
  if (atomic_raise(heap.peak_bytes, live)) store_relaxed(heap.peak_time, now);
  const int64_t step =
      std::max(load_relaxed(heap.peak_bytes) / kPlotStepsInPeak, alone ? kLeastPlotStep : format::kHeapBatchBytes);
  flat_from_ = live - step;
  flat_span_ = 2 * step;
  changes_until_plot_ = kChangesPerPlot;
  format::CurvePoint* point = point_at(now);
  if (point == nullptr) return now;
  store_relaxed(point->live_bytes, live);
  atomic_raise(point->max_bytes, live);
  store_relaxed(point->time, now);
  // A new block has not been touched yet, and a freed one has not been released.
  if (const uint64_t resident = read_resident_size(now, live - change, std::max<int64_t>(-change, 0)))
    point->resident_bytes = resident;
  return now;
}

}  // namespace hperf::agent
